// The processor's figures as text.
#pragma once

#include <string>

#include "model/report.hpp"
#include "render/terminal.hpp"

namespace contend {

// Each is empty without hardware samples.
std::string render_hardware_totals(const std::optional<HardwareSummary>& totals);
std::string render_line_hardware(const std::optional<HardwareSummary>& line);
std::string render_access_loads(const LoadCounts& loads);
std::string render_hitm_lines(const Report& report, const Palette& palette, size_t most);

}  // namespace contend
