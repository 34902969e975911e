// The processor's figures as JSON. What it cannot report is null.
#pragma once

#include "analysis/model/report.hpp"
#include "cli/render/json.hpp"

namespace contend::cli {

// Members for the object of the run's quality.
Json hardware_totals_json(const std::optional<HardwareSummary>& totals);
// Adds to a finding's object and to each of its accesses, if there were hardware samples.
void add_line_hardware(const LineFinding& line, Json& json);
Json hitm_lines_json(const Report& report);

}  // namespace contend::cli
