// How often the probes in a Go process may fire. Each time costs it about a microsecond.
#pragma once

#include <algorithm>
#include <cstdint>

namespace contend::go {

class TrapBudget {
 public:
  static constexpr double kTrapsPerSecond = 10'000;
  // Most short runs are traced whole.
  static constexpr double kFirstTraps = 100'000;
  // Fewer would make a window too short for the waits in it.
  static constexpr double kTrapsToResume = 10'000;

  void spend(uint64_t traps, uint64_t elapsed_ns) {
    left_ =
        std::min(kFirstTraps, left_ + kTrapsPerSecond * double(elapsed_ns) / 1e9) - double(traps);
  }
  bool is_spent() const { return left_ < 0; }
  bool may_resume() const { return left_ >= kTrapsToResume; }

 private:
  double left_ = kFirstTraps;
};

}  // namespace contend::go
