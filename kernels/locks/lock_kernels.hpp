// The kernels of the locks family.
#pragma once

#include <vector>

#include "kernels/kernel.hpp"

namespace contend::kernels {

Kernel revocation_kernel();
Kernel coarsening_kernel();

// Those two, and the kernels that put one lock after another around the same critical section.
std::vector<Kernel> lock_kernels();

}  // namespace contend::kernels
