// Lists the bytecodes of a method that touch the heap.
#pragma once

#include "symbols/jvm/java_methods.hpp"

namespace contend::jvm {

// In order. They are read once, and kept in the method.
const std::vector<MemoryUse>& uses_in(JavaMethod& method, const VmMemory& vm);

}  // namespace contend::jvm
