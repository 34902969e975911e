// What the stress tests run: every lock kernel, and a workload for the parts of the inflating lock
// that the kernels do not reach.
#pragma once

#include <vector>

#include "kernels/catalogue.hpp"

namespace contend::kernels {

// Threads nest and re-enter locks on many biased objects, so that revocations, both bulk operations
// and inflations all meet locks that are held.
const Kernel& nested_locks_kernel();

// Every variant of the lock kernels, and that one.
std::vector<Point> lock_points(int threads, int hold_ns, int work_ns);

// A kernel of one variant, for a workload that a test brings.
Kernel kernel_of(std::unique_ptr<Workload> (*make)(Setup&));

}  // namespace contend::kernels
