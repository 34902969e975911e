#include "sim/litmus/reduction.hpp"

#include <bit>
#include <climits>

namespace contend::sim::litmus {
namespace {

// A thread has two sources of moves: its instructions (bit 2t) and its store buffer
// (bit 2t + 1).
using MoveSources = uint32_t;
static_assert(2 * kMaxThreads <= 32);
constexpr MoveSources executor_of(int thread) { return MoveSources{1} << (2 * thread); }
constexpr MoveSources drainer_of(int thread) { return MoveSources{2} << (2 * thread); }

class PersistentSets {
 public:
  PersistentSets(const Machine& machine, const State& state)
      : machine_(machine), state_(state), live_(machine.live_cells(state)) {
    for (int thread = 0; thread < machine.thread_count(); ++thread) describe(thread);
  }

  // The set with the fewest moves among those that are closed under needs().
  MoveSources smallest_closed_set() {
    MoveSources best = 0;
    int fewest = INT_MAX;
    for (MoveSources seeds = enabled_; seeds != 0 && fewest > 1; seeds &= seeds - 1) {
      MoveSources closed = 0;
      int moves = 0;
      for (MoveSources open = seeds & -seeds; open != 0 && moves < fewest; open &= ~closed) {
        const int source = std::countr_zero(open);
        closed |= MoveSources{1} << source;
        moves += moves_[source];
        open |= needs(source);
      }
      if (moves < fewest) {
        fewest = moves;
        best = closed;
      }
    }
    return best;
  }

  void append_moves_of(MoveSources sources, std::vector<Move>& moves) const {
    for (sources &= enabled_; sources != 0; sources &= sources - 1) {
      const int source = std::countr_zero(sources);
      const Core& core = state_.cores[source / 2];
      for (int choice = 0, left = moves_[source]; left > 0; ++choice) {
        const bool drains = source % 2 == 1;
        if (drains && !machine_.may_drain(core, choice)) continue;
        moves.push_back({drains ? Move::Kind::Drain : Move::Kind::Execute, source / 2, choice});
        --left;
      }
    }
  }

 private:
  struct ThreadView {
    NextInstruction next;
    CellSet buffered;
    CellSet drainable;
  };

  void describe(int thread) {
    const Core& core = state_.cores[thread];
    ThreadView& view = views_[thread] = {machine_.next_instruction(state_, thread), 0, 0};
    const bool can_run = view.next.status == NextInstruction::Status::Private ||
                         view.next.status == NextInstruction::Status::Shared;
    moves_[2 * thread] = can_run ? view.next.choices : 0;
    moves_[2 * thread + 1] = 0;
    for (int index = 0; index < std::ssize(core.buffer); ++index) {
      const CellSet cell = cell_bit(core.buffer[index].place.cell);
      view.buffered |= cell;
      if (!machine_.may_drain(core, index)) continue;
      view.drainable |= cell;
      ++moves_[2 * thread + 1];
    }
    if (can_run) enabled_ |= executor_of(thread);
    if (!core.buffer.empty()) enabled_ |= drainer_of(thread);
  }

  // The sources that could disturb this one's next move, or make it possible.
  MoveSources needs(int source) {
    if ((known_ >> source) % 2 == 1) return needs_[source];
    known_ |= MoveSources{1} << source;
    const int thread = source / 2;
    const ThreadView& view = views_[thread];
    if (source % 2 == 1) return needs_[source] = rivals(thread, 0, view.drainable);
    if (view.next.status == NextInstruction::Status::Draining)
      return needs_[source] = drainer_of(thread);
    return needs_[source] = rivals(thread, view.next.reads, view.next.writes);
  }

  MoveSources rivals(int thread, CellSet reads, CellSet writes) const {
    // The order of two writes matters only if someone will look.
    const CellSet touched = (reads | writes) & live_;
    MoveSources found = 0;
    for (int other = 0; other < machine_.thread_count(); ++other) {
      // Forwarding hides a thread's drains from its own loads, but they do end its stale reads.
      if (other == thread && machine_.options().model != Model::Weak) continue;
      const Lookahead& ahead = machine_.ahead(state_, other);
      const CellSet buffered = views_[other].buffered;
      if ((ahead.reads & writes) != 0) found |= executor_of(other);
      if ((buffered & touched) != 0) found |= drainer_of(other);
      if (other != thread && (ahead.writes & touched) != 0) {
        const bool must_drain_first = buffered != 0 && machine_.drains_in_order();
        found |= must_drain_first ? drainer_of(other) : executor_of(other);
      }
    }
    return found;
  }

  const Machine& machine_;
  const State& state_;
  CellSet live_;
  MoveSources enabled_ = 0;
  MoveSources known_ = 0;  // those whose needs_ are filled in
  std::array<ThreadView, kMaxThreads> views_;
  std::array<int, 2 * kMaxThreads> moves_;
  std::array<MoveSources, 2 * kMaxThreads> needs_;
};

}  // namespace

void append_moves(const Machine& machine, const State& state, std::vector<Move>& moves) {
  PersistentSets sets(machine, state);
  sets.append_moves_of(machine.options().reduce ? sets.smallest_closed_set() : ~MoveSources{0},
                       moves);
}

std::vector<int> runnable_threads(const Machine& machine, const State& state) {
  std::vector<int> threads;
  for (int thread = 0; thread < machine.thread_count(); ++thread) {
    const NextInstruction::Status status = machine.next_instruction(state, thread).status;
    if (status == NextInstruction::Status::Shared || status == NextInstruction::Status::Private) {
      threads.push_back(thread);
    }
  }
  return threads;
}

int advance(const Machine& machine, State& state, Move move) {
  machine.apply(state, move);
  const bool goes_on = machine.options().reduce && !state.past_loop_bound;
  return 1 + (goes_on ? machine.run_private(state, move.thread) : 0);
}

State first_state(const Machine& machine) {
  State state = machine.initial_state();
  for (int thread = 0; machine.options().reduce && thread < machine.thread_count(); ++thread) {
    machine.run_private(state, thread);
  }
  return state;
}

}  // namespace contend::sim::litmus
