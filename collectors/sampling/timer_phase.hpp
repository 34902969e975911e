// Puts the timers of several CPUs in phase, so that one tick is a snapshot of who ran where.
#pragma once

#include <cstdint>
#include <span>

namespace contend {

// Restarts running cpu-clock events so that they fire just after each multiple of the period. A
// timer keeps its phase from then on. On a machine too busy for that, some are left as they were.
void put_in_phase(std::span<const int> timer_fds, uint64_t period_ns);

}  // namespace contend
