// One shared line for a terminal: its bytes, who uses them from where, and the fix.
#pragma once

#include <string>

#include "model/report.hpp"
#include "render/terminal.hpp"

namespace contend {

std::string render_line(const LineFinding& line, const Palette& palette, bool say_whose = false);

// Its parts, for a line that is shown with its lock. `lead` starts the heading.
std::string render_line_evidence(const LineFinding& line, const Palette& palette, bool say_whose,
                                 const std::string& lead = "");
std::string render_gains(const LineFinding& line);

}  // namespace contend
