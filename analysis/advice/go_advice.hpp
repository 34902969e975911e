// Advice for Go, which has no alignment to ask for, no weaker atomics and no data for each thread.
#pragma once

#include <string>

#include "model/report.hpp"

namespace contend::advice {

// Whether the code is Go's, also where none of it is the user's.
bool is_go(const Stack& stack);
bool is_go(const LineFinding& finding);

// It also sets the finding's edits.
std::string for_go_line(LineFinding& finding, const Recording& recording);
// What follows the sentence on whether it is contended. May be empty.
std::string for_go_fence(const FenceFinding& fence);
std::string for_go_lock(const WaitFinding& lock);

}  // namespace contend::advice
