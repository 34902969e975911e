// Divides the threads' time, and says what a share is a part of.
#pragma once

#include "model/report.hpp"

namespace contend {

// All the CPU time, user and kernel, as a number of samples. Where the kernel's part is unknown,
// it is the samples that there are.
double cpu_samples(const Recording& recording);
// The kernel's part of that. Empty when it is unknown.
std::optional<double> kernel_share(const Recording& recording);

TimeSplit split_time(const Recording& recording, const LockFindings& locks,
                     const KernelFindings& kernel);

}  // namespace contend
