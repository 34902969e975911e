// How a lock puts one particular thread to sleep and wakes it.
#pragma once

#include "kernels/machine.hpp"

namespace contend::kernels {

// A permit that one thread sleeps for, as in Java's LockSupport. An unpark that comes first is
// kept.
class Parker {
 public:
  void park(Machine auto& m) {
    if (m.cas(state_, kEmpty, kParked) == kEmpty) {
      do {
        m.count(Event::Parks);
        m.futex_wait(state_, kParked);
      } while (m.load(state_) == kParked);
    }
    // A locked instruction, so that the caller looks at its lock only after the permit is gone.
    m.swap(state_, kEmpty);
  }

  // The caller has fenced the change that the sleeper is to see.
  void unpark(Machine auto& m) {
    if (m.load(state_) != kPermit && m.swap(state_, kPermit) == kParked) m.futex_wake(state_, 1);
  }

 private:
  static constexpr uint32_t kEmpty = 0;
  static constexpr uint32_t kPermit = 1;
  static constexpr uint32_t kParked = 2;
  uint32_t state_ = kEmpty;
};

}  // namespace contend::kernels
