// Gives a matched finding its status: new, fixed, worse and so on.
#pragma once

#include "analysis/diff/diff.hpp"

namespace contend {

// Sets the kind, the detail and `might_be_new`. One side must reach `min_share`.
void judge_change(Change& change, const Report& before, const Report& after, double min_share);

// The earlier run's work was spread over threads and the later one's was not, so it could show no
// contention.
bool lost_its_threads(const Report& before, const Report& after);
constexpr const char* kOneThreadLeft =
    "Only one thread was active in the later run. Give it the same load as the earlier one.";

}  // namespace contend
