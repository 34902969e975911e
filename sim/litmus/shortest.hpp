// Finds a shortest execution that reaches the asked outcome.
#pragma once

#include <optional>
#include <vector>

#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

// A search keeps its paths as a tree, whose root is node 0.
struct PathNode {
  size_t parent = 0;
  Move move;
};

std::vector<Move> moves_to(const std::vector<PathNode>& nodes, size_t node);
// Adds the private instructions that advance() ran along the path.
std::vector<Move> with_private_steps(const Machine& machine, const std::vector<Move>& path);

// One move for each instruction and each drain, from Machine::initial_state().
std::optional<std::vector<Move>> shortest_execution(const Machine& machine);

}  // namespace contend::sim::litmus
