// Counts everything that can be counted about a target, for as long as it is measured.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/counters/counter_set.hpp"
#include "collectors/process/target.hpp"
#include "model/futex.hpp"

namespace contend {

struct ProgramTotals {
  std::vector<std::string> command;
  std::vector<Count> counts;
  std::optional<FutexTotals> futex;
};

// Starts the target and returns when the measurement has ended.
ProgramTotals count_program(Target& target, CounterPlan plan);

}  // namespace contend
