#include "sim/litmus/shortest.hpp"

#include <algorithm>
#include <map>

#include "sim/litmus/explore.hpp"
#include "sim/litmus/reduction.hpp"
#include "sim/litmus/visited.hpp"

namespace contend::sim::litmus {
namespace {

constexpr size_t kMaxKeptStates = 1024;

// Dijkstra's search of the reduced graph, which keeps a reordering of every execution.
std::optional<std::vector<Move>> shortest_reduced_path(const Machine& machine) {
  // An open state is kept as its path and replayed, which takes far less memory than a State.
  // A few are kept whole, or a long loop would be replayed from its start at every turn.
  std::vector<PathNode> nodes(1);
  std::map<size_t, State> kept;
  std::multimap<int, size_t> open = {{0, 0}};
  Visited closed(machine);
  const State first = first_state(machine);
  State state;
  State next;
  std::vector<Move> moves;
  while (!open.empty()) {
    const auto [length, node] = *open.begin();
    open.erase(open.begin());
    if (auto whole = kept.extract(node)) {
      state = std::move(whole.mapped());
    } else {
      state = first;
      for (const Move& move : moves_to(nodes, node)) advance(machine, state, move);
    }
    if (!closed.insert(state)) continue;
    if (is_asked_final_state(machine, state)) return moves_to(nodes, node);
    moves.clear();
    append_moves(machine, state, moves);
    for (const Move& move : moves) {
      next = state;
      const int steps = advance(machine, next, move);
      if (next.past_loop_bound) continue;
      open.emplace(length + steps, nodes.size());
      if (kept.size() < kMaxKeptStates) kept.emplace(nodes.size(), next);
      nodes.push_back({node, move});
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Move> moves_to(const std::vector<PathNode>& nodes, size_t node) {
  std::vector<Move> moves;
  for (; node != 0; node = nodes[node].parent) moves.push_back(nodes[node].move);
  std::ranges::reverse(moves);
  return moves;
}

// The search runs private instructions as early as it can. A reader follows more easily when each
// comes as late as it can, next to the step that needs it.
std::vector<Move> with_private_steps(const Machine& machine, const std::vector<Move>& path) {
  std::vector<Move> moves;
  State state = machine.initial_state();
  const auto take = [&](Move move) {
    machine.apply(state, move);
    moves.push_back(move);
  };
  const auto catch_up = [&](int thread, auto is_far_enough) {
    while (!is_far_enough() &&
           machine.next_instruction(state, thread).status == NextInstruction::Status::Private) {
      take({Move::Kind::Execute, thread});
    }
  };
  for (const Move& move : path) {
    catch_up(move.thread, [&] {
      return move.kind == Move::Kind::Drain &&
             move.choice < std::ssize(state.cores[move.thread].buffer);
    });
    take(move);
  }
  for (int thread = 0; thread < machine.thread_count(); ++thread) {
    catch_up(thread, [] { return false; });
  }
  return moves;
}

std::optional<std::vector<Move>> shortest_execution(const Machine& machine) {
  if (!find_asked_outcome(machine.program(), machine.options()).has_asked_outcome)
    return std::nullopt;
  const auto path = shortest_reduced_path(machine);
  return machine.options().reduce ? with_private_steps(machine, *path) : path;
}

}  // namespace contend::sim::litmus
