// Runs an experiment under the collectors that this user may have.
#pragma once

#include "cli/render/workloads/kernel_report.hpp"
#include "kernels/experiment/experiment.hpp"

namespace contend::cli {

struct CollectedExperiment : kernels::Experiment {
  std::vector<std::string> notes;  // what was not measured or not used, and why
};

// Counters get a pass in every round. A variant whose futex calls are libc's is run again under
// eBPF, with its own calibration, because tracing slows each call.
CollectedExperiment run_collected(const std::vector<kernels::Point>& points,
                                  kernels::ExperimentPlan plan,
                                  const std::vector<std::string>& extra_events = {});

KernelReport report_of(const CollectedExperiment& experiment, const Tolerance& tolerance = {});

}  // namespace contend::cli
