// Partial-order reduction: which moves of a state the search has to try.
#pragma once

#include <vector>

#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

// Appends a persistent set of moves (Godefroid): whatever the machine does without one of them
// commutes with them all, so trying only these still reaches every final state. Without
// Options::reduce, appends every possible move.
void append_moves(const Machine& machine, const State& state, std::vector<Move>& moves);

// Every thread that can execute its next instruction, for searches that want more than final
// states.
std::vector<int> runnable_threads(const Machine& machine, const State& state);

// Applies a move and, when reducing, the private instructions after it. Counts the steps.
int advance(const Machine& machine, State& state, Move move);
// The state in which a search starts.
State first_state(const Machine& machine);

}  // namespace contend::sim::litmus
