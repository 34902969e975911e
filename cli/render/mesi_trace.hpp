// A played `sim mesi` script, for the terminal and as JSON.
#pragma once

#include <string>

#include "cli/render/json.hpp"
#include "cli/render/terminal.hpp"
#include "sim/mesi/trace.hpp"

namespace contend::cli {

std::string render_mesi_trace(const sim::mesi::Trace& trace, const Palette& palette);
Json mesi_trace_json(const sim::mesi::Trace& trace);

}  // namespace contend::cli
