// Finds a shortest execution that reaches the asked outcome.
#pragma once

#include <optional>
#include <vector>

#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

// One move for each instruction and each drain, from Machine::initial_state().
std::optional<std::vector<Move>> shortest_execution(const Machine& machine);

}  // namespace contend::sim::litmus
