// What fixing a shared line should bring, and the measurements of the machine behind that.
#pragma once

#include <optional>
#include <string>

namespace contend {

// Taken just after the recording, on its machine.
struct Calibration {
  std::string machine;     // the simulator's machine file; empty when none could be taken
  double step_ns = 0.33;   // one dependent addition
  double update_ns = 1.5;  // one of many plain additions to the same word
};

struct SpeedUp {
  double low = 1;
  double high = 1;
};

struct Gain {
  std::optional<SpeedUp> range;      // of the whole program
  std::optional<bool> worth_fixing;  // empty when the evidence leaves it open
  std::string basis;                 // what the range rests on, or why there is none
};

// The same for more threads than were recorded, each on a core of its own.
struct ScaledGain : Gain {
  int cores = 0;
};

}  // namespace contend
