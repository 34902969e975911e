#include "sim/litmus/explore.hpp"

#include <algorithm>

#include "sim/litmus/reduction.hpp"
#include "sim/litmus/visited.hpp"

namespace contend::sim::litmus {
namespace {

// A depth-first search, which goes on while `at_final_state` returns true.
Exploration search(const Machine& machine, auto at_final_state) {
  Exploration found;
  found.loop_bound = machine.options().loop_bound;
  Visited visited(machine);
  // Popped states stay in the vector, so that their memory is used again.
  std::vector<State> stack = {first_state(machine)};
  State current;
  std::vector<Move> moves;
  visited.insert(stack[0]);
  for (size_t depth = 1; depth > 0;) {
    std::swap(current, stack[--depth]);
    moves.clear();
    append_moves(machine, current, moves);
    if (moves.empty()) {
      const bool finished = machine.has_finished(current);
      found.can_deadlock |= !finished;
      if (finished && !at_final_state(current)) break;
    }
    for (const Move& move : moves) {
      if (depth == stack.size()) stack.emplace_back();
      State& next = stack[depth];
      if (&move == &moves.back()) {
        std::swap(next, current);
      } else {
        next = current;
      }
      advance(machine, next, move);
      found.reached_loop_bound |= next.past_loop_bound;
      found.most_jumps = std::max(found.most_jumps, next.cores[move.thread].backward_jumps);
      if (!next.past_loop_bound && visited.insert(next)) ++depth;
    }
  }
  found.states_visited = visited.size();
  return found;
}

void sort_and_deduplicate(std::vector<Outcome>& outcomes) {
  std::ranges::sort(outcomes);
  outcomes.erase(std::unique(outcomes.begin(), outcomes.end()), outcomes.end());
}

}  // namespace

void Exploration::merge(const Exploration& other) {
  outcomes.insert(outcomes.end(), other.outcomes.begin(), other.outcomes.end());
  sort_and_deduplicate(outcomes);
  states_visited += other.states_visited;
  reached_loop_bound |= other.reached_loop_bound;
  loop_bound = other.loop_bound;
  has_asked_outcome |= other.has_asked_outcome;
  can_deadlock |= other.can_deadlock;
  most_jumps = std::max(most_jumps, other.most_jumps);
}

Exploration explore(const Program& program, const Options& options) {
  const Machine machine(program, options);
  std::vector<Outcome> outcomes;
  Exploration found = search(machine, [&](const State& state) {
    Outcome values = machine.final_values(state);
    if (program.question.admit(values)) outcomes.push_back(std::move(values));
    return true;
  });
  sort_and_deduplicate(outcomes);
  found.has_asked_outcome = std::ranges::any_of(
      outcomes, [&](const Outcome& outcome) { return program.question.asks_for(outcome); });
  found.outcomes = std::move(outcomes);
  return found;
}

bool is_asked_final_state(const Machine& machine, const State& state) {
  if (!machine.has_finished(state)) return false;
  Outcome values = machine.final_values(state);
  return machine.program().question.admit(values) && machine.program().question.asks_for(values);
}

Exploration find_asked_outcome(const Program& program, const Options& options) {
  const Machine machine(program, options);
  std::vector<Outcome> asked;
  Exploration found = search(machine, [&](const State& state) {
    if (is_asked_final_state(machine, state)) asked.push_back(machine.final_values(state));
    return asked.empty();
  });
  found.has_asked_outcome = !asked.empty();
  found.reached_loop_bound &= asked.empty();  // what was left out can no longer change the answer
  found.outcomes = std::move(asked);
  return found;
}

}  // namespace contend::sim::litmus
