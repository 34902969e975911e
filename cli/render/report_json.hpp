// A whole report as JSON. docs/record.md lists the keys.
#pragma once

#include "analysis/model/report.hpp"
#include "cli/render/json.hpp"

namespace contend::cli {

Json report_json(const Report& report);
Json quality_json(const Quality& quality, const std::optional<HardwareSummary>& hardware);
Json line_json(const LineFinding& line);

}  // namespace contend::cli
