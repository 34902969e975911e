// A whole report for a terminal.
#pragma once

#include <string>

#include "model/report.hpp"
#include "render/terminal.hpp"

namespace contend {

// The summary, and then the details in its order. It shows up to `most` findings of each kind.
std::string render_report(const Report& report, const Palette& palette, size_t most);

}  // namespace contend
