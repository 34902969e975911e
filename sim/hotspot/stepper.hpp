// Plays a scenario on the model of a JVM: checks each step, then runs threads until all are idle,
// blocked or waiting.
#pragma once

#include <vector>

#include "sim/hotspot/lock_trace.hpp"

namespace contend::sim::hotspot {

// Throws a usage error that names the first illegal step and its position.
LockTrace play_scenario(const JvmOptions& options, const std::vector<Step>& steps);

}  // namespace contend::sim::hotspot
