// Costs as folded stacks, the input of flamegraph.pl, inferno and speedscope.
#pragma once

#include <string>

#include "analysis/findings/stack_costs.hpp"

namespace contend {

// The root frame is the kind of cost and the leaf is the field or lock. `waits` says which kind of
// waiting goes beside the contended lines.
std::string folded_stacks(const StackCosts& costs, CostKind waits);

// Whether a file that starts so came from there.
bool is_folded_stacks(std::string_view start);

}  // namespace contend
