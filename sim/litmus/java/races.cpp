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
      : test_(test), program_(lower(test, Model::Sc)), machine_(program_, options) {
    for (const std::vector<Action>& actions : test.threads) {
      auto& origins = origins_.emplace_back();
      for (const Action& action : actions)
        origins.insert(origins.end(), action.code.size(), &action);
    }
  }

  std::vector<Race> run() {
    Visited visited(machine_);
    const size_t holders = program_.threads.size() + program_.initial_memory.size();
    std::vector<Node> stack = {{first_state(machine_), std::vector<uint64_t>(holders * kSetWords)}};
    while (!stack.empty()) {
      const Node node = std::move(stack.back());
      stack.pop_back();
      for (const int thread : threads_to_try(node.state)) {
        Node next = node;
        const Action& action = *origins_[thread][node.state.cores[thread].pc];
        const Effect effect = machine_.apply(next.state, {Move::Kind::Execute, thread});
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
    std::vector<Race> races;
    races.reserve(races_.size());
    for (const auto& [first, second] : races_) {
      races.push_back({test_.fields[first.action->field].name, describe(first), describe(second)});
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

  // All that can move. The reduction is of no use here: it keeps final states, not races.
  std::vector<int> threads_to_try(const State& state) const {
    std::vector<int> threads;
    for (int thread = 0; thread < machine_.thread_count(); ++thread) {
      const Prospect::Status status = machine_.prospect(state, thread).status;
      if (status == Prospect::Status::Shared || status == Prospect::Status::Private) {
        threads.push_back(thread);
      }
    }
    return threads;
  }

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

  RacingAccess describe(const Site& site) const {
    return {program_.threads[site.thread].name, site.action->text, site.action->position.line,
            site.action->kind == Action::Kind::Write};
  }

  const JavaTest& test_;
  Program program_;
  Machine machine_;
  std::vector<std::vector<const Action*>> origins_;  // by thread and instruction
  std::vector<Site> sites_;
  std::set<std::pair<Site, Site>> races_;
};

}  // namespace

std::vector<Race> find_races(const JavaTest& test, Options options) {
  options.model = Model::Sc;
  return RaceSearch(test, options).run();
}

}  // namespace contend::sim::litmus
