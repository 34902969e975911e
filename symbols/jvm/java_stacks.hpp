// Walks Java frames in a copy of a thread's stack, with no flag or agent in the JVM.
#pragma once

#include "symbols/jvm/java_code.hpp"

namespace contend::jvm {

// From the innermost frame that is in the code cache: an address for each frame, which `code` has
// noted. `is_innermost` says that the thread was running there, and not calling out.
std::vector<uint64_t> walk_java_frames(JavaCode& code, JavaMethods& methods,
                                       const ThreadState& state, const Registers& first,
                                       bool is_innermost);

}  // namespace contend::jvm
