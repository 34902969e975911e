// Charges the CPU time in sched_yield to the locks that spin on it.
#pragma once

#include "model/report.hpp"

namespace contend {

// Each place that yields becomes a lock, or else one of the other waits. A lock's time is also
// added to the share of the line that it lies on, so call this before light lines are dropped.
void charge_yields(const Recording& recording, Report& report);

}  // namespace contend
