// The Runtime for HotSpot.
#pragma once

#include <memory>

#include "symbols/runtime.hpp"

namespace contend::jvm {

std::unique_ptr<Runtime> make_java_runtime(MemoryReader reader);

}  // namespace contend::jvm
