// Builds the scenario of one finding: who touches which bytes, with which instructions, and what
// was measured of each thread.
#pragma once

#include <vector>

#include "model/portion.hpp"
#include "model/report.hpp"
#include "sim/scenario/scenario.hpp"

namespace contend {

struct ThreadUse {
  int tid = 0;
  Portion on_line;  // of its samples in the loop, while other threads ran
  LoopPace pace;    // of its main loop; without times when its samples come from several
  std::vector<ScenarioStep> steps;
  std::vector<uint64_t> code;  // where each step is in the user's own code
  bool updates = false;        // it adds to a word without a lock, so each round needs the last
};

struct LineUse {
  std::vector<ThreadUse> threads;  // all the threads that use the line, the most involved first
  size_t simulated = 0;            // how many of them ran at once, and are simulated
  bool shards = false;  // the fix gives each thread a copy, and does not just part the bytes
  std::vector<ScenarioPlace> truly_shared;
};

LineUse use_of(const LineFinding& finding, const Recording& recording);

// The simulated threads, with no work yet.
Scenario scenario_of(const LineUse& use);

// With `threads` threads, which repeat the recorded ones in turn. Where those had a slot each, the
// new ones get the next slots, and otherwise they use the same bytes.
Scenario widened(const Scenario& scenario, const LineUse& use, size_t threads);

// As the advice would leave it.
Scenario fixed(Scenario scenario, const LineUse& use);

}  // namespace contend
