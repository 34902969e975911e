// Gives each line of a report the speed-up to expect from its fix. docs/gain.md explains how.
#pragma once

#include <optional>

#include "analysis/gain/fitting.hpp"

namespace contend {

// With `cores`, also for that many threads, on `machine` if there is one.
void predict_gains(Report& report, const Recording& recording, const GainSimulator& simulator,
                   std::optional<int> cores = std::nullopt,
                   const std::optional<sim::MachineModel>& machine = std::nullopt);

// make_report, and then those gains on the machine that the recording calibrated.
Report report_with_gains(const Recording& recording, const ReportOptions& options,
                         std::optional<int> cores = std::nullopt,
                         const std::optional<sim::MachineModel>& machine = std::nullopt);

// Of fixing all the lines that have a range. One line can hide another, as when each slows its own
// threads and the program waits for both. Empty unless there are at least two.
std::optional<Gain> joint_gain(const Report& report, const Recording& recording);

}  // namespace contend
