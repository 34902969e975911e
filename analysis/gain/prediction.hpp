// Gives each line of a report the speed-up to expect from its fix. docs/gain.md explains how.
#pragma once

#include <optional>

#include "analysis/gain/fitting.hpp"

namespace contend {

// With `cores`, also for that many threads.
void predict_gains(Report& report, const Recording& recording, const GainSimulator& simulator,
                   std::optional<int> cores = std::nullopt);

// make_report, and then those gains on the machine that the recording calibrated.
Report report_with_gains(const Recording& recording, const ReportOptions& options,
                         std::optional<int> cores = std::nullopt);

}  // namespace contend
