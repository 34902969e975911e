// From a recording's evidence to a report. Needs nothing but the recording.
#pragma once

#include "model/report.hpp"

namespace contend {

Report make_report(const Recording& recording, const ReportOptions& options = {});

}  // namespace contend
