// Among a thousand busy threads, an equal share of the CPU is too little for Contend to keep up.
#pragma once

#include <sched.h>
#include <sys/resource.h>

#include <utility>

#include "collectors/system/proc.hpp"

namespace contend {

inline bool machine_is_crowded() {
  constexpr size_t kThreadsPerCpu = 25;
  return runnable_threads() > kThreadsPerCpu * online_cpus().size();
}

// For the calling thread and those that it starts, a launched command too. Only root may ask for
// more. Even the best nice value leaves a wait of tenths of a second after each sleep, so that is
// only for where real time is refused.
inline void set_high_priority(bool high) {
  static const int usual = getpriority(PRIO_PROCESS, 0);
  static bool is_high = false;
  if (std::exchange(is_high, high) == high) return;
  const sched_param level{.sched_priority = high ? 1 : 0};
  sched_setscheduler(0, high ? SCHED_RR : SCHED_OTHER, &level);
  setpriority(PRIO_PROCESS, 0, high ? PRIO_MIN : usual);
}

}  // namespace contend
