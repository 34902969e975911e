// A played `sim mesi` script, for the terminal and as JSON.
#pragma once

#include <string>

#include "render/json.hpp"
#include "render/terminal.hpp"
#include "sim/mesi/trace.hpp"

namespace contend {

std::string render_mesi_trace(const sim::mesi::Trace& trace, const Palette& palette);
Json mesi_trace_json(const sim::mesi::Trace& trace);

}  // namespace contend
