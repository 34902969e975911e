// Lock findings for a terminal.
#pragma once

#include <span>
#include <string>

#include "model/locks.hpp"
#include "render/terminal.hpp"

namespace contend {

// Those that were waited for long enough to show.
std::span<const WaitFinding> notable_locks(const LockFindings& findings);
// That locks were not observed, or that none was contended. Empty when neither is so.
std::string render_no_locks(const LockFindings& findings, const Palette& palette);

// Stuck threads, up to `most` locks, the idle waits and the totals.
std::string render_locks(const LockFindings& findings, const Palette& palette, size_t most,
                         bool say_whose = false);

}  // namespace contend
