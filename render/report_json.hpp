// A whole report as JSON. docs/record.md lists the keys.
#pragma once

#include "model/report.hpp"
#include "render/json.hpp"

namespace contend {

Json report_json(const Report& report);
Json quality_json(const Quality& quality, const std::optional<HardwareSummary>& hardware);
Json line_json(const LineFinding& line);

}  // namespace contend
