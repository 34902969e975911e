// Among a thousand busy threads, an equal share of the CPU is too little for Contend to keep up.
#pragma once

#include <sys/resource.h>

namespace contend {

// Only root may ask for more. It is not kept without need, because the scheduler moves the
// target's threads away from so heavy a task. A command that is launched meanwhile inherits it.
inline void set_high_priority(bool high) {
  static const int usual = getpriority(PRIO_PROCESS, 0);
  setpriority(PRIO_PROCESS, 0, high ? PRIO_MIN : usual);
}

}  // namespace contend
