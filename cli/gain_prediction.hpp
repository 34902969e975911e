// Joins a recording's scenarios to the simulator, and takes the calibration that they need.
#pragma once

#include <optional>

#include "analysis/model/report.hpp"

namespace contend::cli {

// Measures this machine for some milliseconds, unless the recording has no shared line.
Calibration calibration_for(const Recording& recording);

// make_report, with each line's gain. With `cores`, also the gain for that many threads.
Report report_with_gains(const Recording& recording, const ReportOptions& options,
                         std::optional<int> cores = std::nullopt);

}  // namespace contend::cli
