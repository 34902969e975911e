// Finds every final state of a test.
#pragma once

#include <vector>

#include "sim/litmus/loop_bound.hpp"

namespace contend::sim::litmus {

struct Exploration : Coverage {
  std::vector<Outcome> outcomes;  // sorted
  bool has_asked_outcome = false;
  bool can_deadlock = false;
  int most_jumps = 0;  // that one thread made, of those that count against the loop bound

  void merge(const Exploration& other);
  size_t findings() const { return outcomes.size() + size_t(can_deadlock); }
  // Whether the asked outcome is forbidden. Nothing if the search was cut short without finding it.
  std::optional<bool> proves_absence() const {
    if (reached_loop_bound && !has_asked_outcome) return std::nullopt;
    return !has_asked_outcome;
  }
};

// These keep to the loop bound. They throw at the state limit, and where an execution accesses a
// bad address.
Exploration explore(const Program& program, const Options& options);
// Stops at the first execution that ends in the asked outcome, and lists no other.
Exploration find_asked_outcome(const Program& program, const Options& options);

// Takes a search for outcomes as far past the loop bound as is cheap.
auto explore_past_loop_bound(const Options& options, auto search) {
  return search_past_loop_bound(options, search,
                                [](const Exploration& found) { return found.has_asked_outcome; });
}

bool is_asked_final_state(const Machine& machine, const State& state);

}  // namespace contend::sim::litmus
