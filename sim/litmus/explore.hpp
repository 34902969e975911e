// Finds every final state of a test.
#pragma once

#include <vector>

#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

struct Exploration {
  std::vector<Outcome> outcomes;  // sorted
  uint64_t states_visited = 0;
  bool reached_loop_bound = false;  // some executions were cut short and left out
  bool can_deadlock = false;

  void merge(const Exploration& other);
};

// These throw at the state limit, and where an execution accesses a bad address.
Exploration explore(const Program& program, const Options& options);
// Whether an execution ends in the outcome that the test asks about. Stops at the first.
bool reaches_asked_outcome(const Program& program, const Options& options);

bool is_asked_final_state(const Machine& machine, const State& state);

}  // namespace contend::sim::litmus
