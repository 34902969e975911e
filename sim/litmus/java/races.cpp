// Instead of vector clocks, which grow without end, each thread and each synchronizing variable
// carries the set of past plain accesses that do not happen before it.
#include "sim/litmus/java/races.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/litmus/java/lowering.hpp"
#include "sim/litmus/reduction.hpp"
#include "sim/litmus/visited.hpp"

namespace contend::sim::litmus {
namespace {

constexpr size_t kSetWords = 4;

class RaceSearch {
 public:
  RaceSearch(const JavaTest& test, const Options& options)
      : test_(test),
        program_(lower(test, Model::Sc)),
        machine_(program_, options),
        origins_(origins_on_sc(test)) {}

  Races run() {
    Races races;
    races.loop_bound = machine_.options().loop_bound;
    Visited visited(machine_);
    const size_t holders = program_.threads.size() + program_.initial_memory.size();
    std::vector<Node> stack = {{first_state(machine_), std::vector<uint64_t>(holders * kSetWords)}};
    while (!stack.empty()) {
      const Node node = std::move(stack.back());
      stack.pop_back();
      // The reduction is of no use here: it keeps final states, not races.
      for (const int thread : runnable_threads(machine_, node.state)) {
        Node next = node;
        const Action& action = *origins_[thread][node.state.cores[thread].pc];
        const Effect effect = machine_.apply(next.state, {Move::Kind::Execute, thread});
        races.reached_loop_bound |= next.state.past_loop_bound;
        if (next.state.past_loop_bound) continue;
        machine_.run_private(next.state, thread);
        if (test_.is_plain(action)) {
          access(next, {thread, &action, effect.place.cell});
        } else {
          synchronize(next, thread, effect);
        }
        if (visited.insert(next.state, next.unordered)) stack.push_back(std::move(next));
      }
    }
    races.states_visited = visited.size();
    for (const auto& [first, second] : races_) {
      races.pairs.push_back({test_.fields[first.action->field].name,
                             describe_access(test_, first.thread, *first.action),
                             describe_access(test_, second.thread, *second.action)});
    }
    return races;
  }

 private:
  struct Node {
    State state;
    std::vector<uint64_t> unordered;  // a set of sites_ for each thread, and then for each cell

    std::span<uint64_t> set_of(size_t holder) {
      return {&unordered[holder * kSetWords], kSetWords};
    }
  };

  struct Site {
    int thread;
    const Action* action;
    int cell;

    auto operator<=>(const Site&) const = default;
  };

  void access(Node& node, const Site& site) {
    const size_t number = std::ranges::find(sites_, site) - sites_.begin();
    if (number == 64 * kSetWords) {
      throw Error(program_.file, fmt::format("it has over {} plain accesses", number),
                  "Shorten it.");
    }
    if (number == sites_.size()) sites_.push_back(site);
    const auto unordered = node.set_of(site.thread);
    for (size_t index = 0; index < sites_.size(); ++index) {
      const Site& other = sites_[index];
      const bool one_writes =
          site.action->kind == Action::Kind::Write || other.action->kind == Action::Kind::Write;
      if (other.cell == site.cell && one_writes && (unordered[index / 64] >> index % 64) % 2 == 1) {
        races_.insert(
            std::minmax({Site{site.thread, site.action}, Site{other.thread, other.action}}));
      }
    }
    for (int holder = 0; holder < std::ssize(node.unordered) / int(kSetWords); ++holder) {
      if (holder != site.thread) node.set_of(holder)[number / 64] |= uint64_t{1} << number % 64;
    }
  }

  // A synchronizing read learns what was ordered before every earlier write of that variable.
  void synchronize(Node& node, int thread, const Effect& effect) const {
    const auto own = node.set_of(thread);
    const auto shared = node.set_of(program_.threads.size() + effect.place.cell);
    for (size_t word = 0; word < kSetWords; ++word) {
      if (effect.loaded) own[word] &= shared[word];
      if (effect.stored) shared[word] &= own[word];
    }
  }

  const JavaTest& test_;
  Program program_;
  Machine machine_;
  Origins origins_;
  std::vector<Site> sites_;
  std::set<std::pair<Site, Site>> races_;
};

}  // namespace

RacingAccess describe_access(const JavaTest& test, int thread, const Action& action) {
  return {test.frame.threads[thread].name, action.text, action.position.line,
          action.kind == Action::Kind::Write};
}

Races find_races(const JavaTest& test, Options options) {
  options.model = Model::Sc;
  return search_past_loop_bound(
      options, [&](const Options& tried) { return RaceSearch(test, tried).run(); });
}

}  // namespace contend::sim::litmus
