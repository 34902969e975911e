// Runs an experiment under the collectors that this user may have.
#pragma once

#include "kernels/experiment/experiment.hpp"

namespace contend {

// Counters get a pass in every round. A variant whose futex calls are libc's is run again under
// eBPF, with its own calibration, because tracing slows each call.
kernels::Experiment run_collected(const std::vector<kernels::Point>& points,
                                  kernels::ExperimentPlan plan,
                                  const std::vector<std::string>& extra_events = {});

}  // namespace contend
