// A thread whose reads are hoisted runs as if it were alone. So this searches the sequentially
// consistent executions for a write before which a loop, run alone, goes on for ever, and after
// which it ends.
#include "sim/litmus/java/hoisting.hpp"

#include <fmt/core.h>

#include <deque>
#include <set>

#include "sim/litmus/java/polling_loop.hpp"
#include "sim/litmus/reduction.hpp"
#include "sim/litmus/shortest.hpp"
#include "sim/litmus/visited.hpp"

namespace contend::sim::litmus {
namespace {

class HoistingSearch {
 public:
  HoistingSearch(const JavaTest& test, const Options& options)
      : test_(test),
        program_(lower(test, Model::Sc)),
        machine_(program_, options),
        origins_(origins_on_sc(test)),
        loops_(polling_loops(test, machine_)) {
    found_.loop_bound = options.loop_bound;
  }

  // Breadth first, so that each loop is explained by a short execution.
  EndlessLoops run() {
    if (loops_.empty()) return found_;
    Visited visited(machine_);
    std::deque<std::pair<State, size_t>> open = {{first_state(machine_), 0}};
    for (; !open.empty(); open.pop_front()) {
      const auto& [state, node] = open.front();
      for (const int thread : runnable_threads(machine_, state)) {
        const PathNode step{node, {Move::Kind::Execute, thread}};
        State next = state;
        advance(machine_, next, step.move);
        found_.reached_loop_bound |= next.past_loop_bound;
        if (next.past_loop_bound) continue;
        for (PollingLoop& loop : loops_) check(loop, state, next, step);
        if (!visited.insert(next)) continue;
        open.emplace_back(std::move(next), nodes_.size());
        nodes_.push_back(step);
      }
    }
    found_.states_visited = visited.size();
    return found_;
  }

 private:
  void check(PollingLoop& loop, const State& before, const State& after, const PathNode& step) {
    using enum PollingLoop::Result;
    const int writer = step.move.thread;
    const Action& write = *origins_[writer][before.cores[writer].pc];
    if (write.kind != Action::Kind::Write || !loop.is_about_to_repeat(before)) return;
    const Action* read = loop.deciding_read(write.field);
    if (read == nullptr || reported_.contains(read)) return;
    const PollingLoop::Result hoisted = loop.run_alone(before);
    if (hoisted == Ends) return;
    const PollingLoop::Result as_written = loop.run_alone(after);
    found_.reached_loop_bound |= hoisted == Unknown || as_written == Unknown;
    if (hoisted != NeverEnds || as_written != Ends) return;
    reported_.insert(read);
    EndlessLoop endless{write.field, test_.fields[write.field].name,
                        describe_access(test_, loop.thread(), *read),
                        describe_access(test_, writer, write)};
    std::vector<Move> path = moves_to(nodes_, step.parent);
    path.push_back(step.move);
    endless.explanation = explain_loop(endless, loop.thread(), path);
    found_.loops.push_back(std::move(endless));
  }

  Explanation explain_loop(const EndlessLoop& loop, int thread,
                           const std::vector<Move>& path) const {
    Explanation explanation = explain_moves(machine_, with_private_steps(machine_, path));
    std::vector<Step>& steps = explanation.steps;
    steps.insert(steps.begin(),
                 {Step::Kind::Compiler, thread, "compiler hoists a read",
                  fmt::format("It hoists `{}` out of the loop: the field is plain, and nothing in "
                              "the loop makes this thread look at memory again.",
                              loop.read.text),
                  explanation.start});
    steps.push_back({Step::Kind::Instruction, thread, "repeat the loop",
                     fmt::format("Every turn tests the old value of {}, which is in a register. "
                                 "The loop never ends.",
                                 loop.field_name),
                     steps.back().after});
    explanation.outcome = fmt::format("thread {} never ends", loop.read.thread);
    return explanation;
  }

  const JavaTest& test_;
  Program program_;
  Machine machine_;
  Origins origins_;
  std::vector<PollingLoop> loops_;
  std::vector<PathNode> nodes_{1};
  std::set<const Action*> reported_;
  EndlessLoops found_;
};

}  // namespace

EndlessLoops find_endless_loops(const JavaTest& test, Options options) {
  options.model = Model::Sc;
  return search_past_loop_bound(
      options, [&](const Options& tried) { return HoistingSearch(test, tried).run(); });
}

}  // namespace contend::sim::litmus
