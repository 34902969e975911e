// Measures points in interleaved rounds, calibrates between the rounds, and predicts each point
// for the placement of CPUs that it was measured under.
#pragma once

#include "kernels/execute.hpp"
#include "model/kernel_result.hpp"

namespace contend::kernels {

struct ExperimentPlan {
  std::vector<int> cpus;
  int repeats = 15;
  double pass_ns = 3e6;
  std::optional<uint64_t> operations;  // otherwise as many as fill a pass
  // Spoilt repeats are made up for until the experiment has taken this long.
  double patience_s = 8;
  // Counts what happens during a pass. Counting slows sleeps and system calls, so it gets a pass of
  // its own in each round.
  ThreadWrapper wrapper;
  std::function<void(const std::string&)> progress = [](const std::string&) {};
};

struct Experiment {
  std::vector<Trial> trials;                // in the order of the points
  std::vector<sim::MachineModel> machines;  // one for each placement in use, the usual one first
  std::vector<int> cpus;                    // the machines' cores
  double step_ns = 1;
  size_t passes = 0;
  size_t disturbed = 0;  // a thread lost its CPU, or the CPUs moved meanwhile
  size_t elsewhere = 0;  // sound, but under another placement than their point's
};

Experiment run_experiment(const std::vector<Point>& points, const ExperimentPlan& plan);

}  // namespace contend::kernels
