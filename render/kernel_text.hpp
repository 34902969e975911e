// The kernel's lines and locks for a terminal, each with the program's calls that lead there.
#pragma once

#include <string>

#include "model/report.hpp"
#include "render/terminal.hpp"

namespace contend {

std::string render_kernel_line_evidence(const LineFinding& line, const Report& report,
                                        const Palette& palette);
std::string render_kernel_lock_evidence(const WaitFinding& lock, const Report& report,
                                        const Palette& palette);

}  // namespace contend
