// A played `sim lock` scenario, for the terminal and as JSON.
#pragma once

#include <string>

#include "render/json.hpp"
#include "render/terminal.hpp"
#include "sim/hotspot/lock_trace.hpp"

namespace contend {

std::string render_lock_trace(const sim::hotspot::LockTrace& trace, const Palette& palette);
Json lock_trace_json(const sim::hotspot::LockTrace& trace);

}  // namespace contend
