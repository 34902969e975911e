// One pass of one point, on either machine. Both check the kernel's result and throw if it is
// wrong.
#pragma once

#include <functional>
#include <optional>

#include "kernels/catalogue.hpp"
#include "sim/simulation.hpp"

namespace contend::kernels {

using Readings = std::map<std::string, double>;

struct Pass {
  uint64_t operations = 1000;  // of each thread
  bool counting = false;       // whether it counts hand-offs
  double step_ns = 1;          // see Setup
};

struct Outcome {
  double elapsed_ns = 0;
  EventCounts events{};      // summed over the threads
  uint64_t futex_calls = 0;  // natively, those in the kernel's own code
  std::optional<double> fairness;
};

struct SimulatedOutcome : Outcome {
  sim::Statistics statistics;
};

SimulatedOutcome run_simulated(const Point& point, const Pass& pass, const sim::MachineModel& model,
                               const sim::SimulationOptions& options = {});

struct NativeOutcome : Outcome {
  // The largest part of the pass that a thread spent ready but off its CPU.
  double lost_share = 0;
  // Between the first two threads, just before and after. Empty unless they have a CPU each.
  std::vector<sim::Link> links;
  Readings collected;  // the sum of what the wrapper returned
};

// Wraps each thread's operations, on that thread, to count what happens during them. The
// operations begin and end with a barrier.
using ThreadWrapper = std::function<Readings(int thread, const std::function<void()>& operations)>;

// Threads are pinned to the CPUs in turn, warm up, and start from a barrier.
NativeOutcome run_native(const Point& point, const Pass& pass, const std::vector<int>& cpus,
                         const ThreadWrapper& wrapper = {});

}  // namespace contend::kernels
