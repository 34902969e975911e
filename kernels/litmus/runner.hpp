// Runs a litmus test on this CPU, millions of times, and counts the outcomes.
#pragma once

#include <map>

#include "kernels/litmus/tuner.hpp"
#include "sim/litmus/machine.hpp"

namespace contend::kernels::litmus {

struct NativeRun {
  std::map<sim::litmus::Outcome, uint64_t> counts;
  uint64_t executions = 0;  // including the next two
  uint64_t filtered_out = 0;
  uint64_t gave_up = 0;  // a loop ran out of budget
  double seconds = 0;
  int cpus = 0;  // those used; with fewer than the test has threads, some threads take turns
  Setting setting;
};

// Runs at least one batch.
NativeRun run_natively(const sim::litmus::Program& program, const sim::litmus::Options& options,
                       double seconds);

}  // namespace contend::kernels::litmus
