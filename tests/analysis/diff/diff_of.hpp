// Diffs of made-up recordings.
#pragma once

#include "analysis/diff/gate.hpp"
#include "tests/analysis/made_up.hpp"

namespace contend::test {

inline Diff diff_of(const MadeUp& before, const MadeUp& after) {
  return make_diff({before.recording, before.report()}, {after.recording, after.report()}, 0.005);
}

inline std::vector<ChangeKind> changes(const MadeUp& before, const MadeUp& after) {
  std::vector<ChangeKind> kinds;
  for (const Change& change : diff_of(before, after).changes) kinds.push_back(change.kind);
  return kinds;
}

inline GateOutcome gate_on(const MadeUp& before, const MadeUp& after) {
  return check_nothing_new(diff_of(before, after), {.locks = after.recording.locks.observed}, {})
      .outcome;
}

// Watchpoints prove that its last line is shared, however few samples it has.
inline MadeUp proven(MadeUp run) {
  run.recording.lines.back().probes.together = 10;
  return run;
}

// Two threads with so many samples each on one line, who meet there as often as they are sampled.
inline MadeUp sharing(uint64_t on_line, uint64_t samples_each = 1000) {
  MadeUp run(samples_each);
  if (on_line == 0) return run;
  run.stats_line(on_line).recording.lines.back().pairs[0].count = on_line;
  return proven(run);
}

// A lock with a waiter for each stack, heaviest first.
inline MadeUp waiting_at(const std::string& name, const std::vector<Stack>& stacks) {
  MadeUp run;
  LockProfile& locks = run.lock(name, 3000, 600'000'000).recording.locks;
  for (const Stack& stack : stacks) {
    locks.waits[0].waiters.push_back({StackId(locks.stacks.size()), 1000 - locks.stacks.size(), 1});
    locks.stacks.push_back(stack);
  }
  return run;
}

inline Frame code(const std::string& function, int line, const std::string& file = "server.cpp") {
  return {function, "/src/" + file, line, "server"};
}

}  // namespace contend::test
