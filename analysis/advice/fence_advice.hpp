// Advice for a fence or a locked instruction.
#pragma once

#include <string>

#include "model/report.hpp"

namespace contend::advice {

// A profile cannot show that an ordering is needless, so whatever weakens one names the proof that
// must come first.
std::string for_fence(const FenceFinding& fence);

}  // namespace contend::advice
