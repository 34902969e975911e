// The kernel's lines and locks, judged by the same rules as a program's.
#pragma once

#include "model/report.hpp"

namespace contend {

KernelFindings find_in_kernel(const Recording& recording, const ReportOptions& options);

// The lower limit for a line. It is above the program's own, because any process shares some of the
// kernel's counters, and can do less about them.
double least_kernel_share(double min_share);

// The kernel's half of each, in the place of the program's, for whatever reads lines and locks.
Recording kernel_half(const Recording& recording);
Report kernel_half(const Report& report);

}  // namespace contend
