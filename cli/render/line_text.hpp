// One shared line for a terminal: its bytes, who uses them from where, and the fix.
#pragma once

#include <string>

#include "analysis/model/report.hpp"
#include "cli/render/terminal.hpp"

namespace contend::cli {

std::string render_line(const LineFinding& line, const Palette& palette);

}  // namespace contend::cli
