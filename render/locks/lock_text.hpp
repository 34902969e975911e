// Lock findings for a terminal.
#pragma once

#include <string>

#include "model/locks.hpp"
#include "render/terminal.hpp"

namespace contend {

// Stuck threads, up to `most` locks, the idle waits and the totals.
std::string render_locks(const LockFindings& findings, const Palette& palette, size_t most,
                         bool say_whose = false);

}  // namespace contend
