// A line's predicted gain, as text and as JSON.
#pragma once

#include <string>

#include "analysis/model/report.hpp"
#include "cli/render/json.hpp"

namespace contend::cli {

// Lines for the terminal.
std::string render_gain(const LineFinding& line);
// "2.4x to 3.5x".
std::string format_speed_up(const SpeedUp& range);
// Adds gain, gain_basis, worth_fixing and scaled.
void add_line_gain(const LineFinding& line, Json& json);

}  // namespace contend::cli
