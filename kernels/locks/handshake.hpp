// How one thread stops another to edit its lock records, as HotSpot does to revoke a bias. A
// running thread polls and stops itself. A safe one, which is waiting or has ended, counts as
// stopped.
#pragma once

#include "kernels/loop.hpp"

namespace contend::kernels {

class Handshake {
 public:
  // By the thread itself. While it is safe it touches no lock record and no biased word.
  void become_safe(Machine auto& m) { m.fetch_add(state_, kSafe); }
  void become_running(Machine auto& m) {
    spin_until(m,
               [&] { return m.load(state_) == kSafe && m.cas(state_, kSafe, kRunning) == kSafe; });
  }
  void poll(Machine auto& m) {
    if (m.load(state_) == kRunning) [[likely]]
      return;
    become_safe(m);
    become_running(m);
  }

  // By one other thread at a time.
  void request_stop(Machine auto& m) { m.fetch_add(state_, kStopRequested); }
  void await_stop(Machine auto& m) {
    spin_until(m, [&] { return (m.load(state_) & kSafe) != 0; });
  }
  void resume(Machine auto& m) { m.store(state_, kSafe); }

 private:
  static constexpr uint64_t kRunning = 0;
  static constexpr uint64_t kSafe = 1;
  static constexpr uint64_t kStopRequested = 2;
  uint64_t state_ = kSafe;
};

}  // namespace contend::kernels
