// Brings the time on CPUs that context switches show up to what Linux itself has accounted.
//
// A switch is recorded only once it is nearly over, and the timers of its threads have been stopped
// and started. So the records miss some microseconds of each, all of them in the kernel.
#pragma once

#include "model/recording.hpp"

namespace contend {

// The CPU time so far of a process and its descendants, with those that they have waited for.
uint64_t accounted_cpu_ns(int pid);

// `accounted_ns` is how much that grew during the recording. It can fall short, as when a process
// has left the tree, and then nothing changes.
void add_switching_time(Recording& recording, uint64_t accounted_ns);

}  // namespace contend
