// Whether a recording saw enough for an empty report to mean a healthy program.
#pragma once

#include "model/report.hpp"

namespace contend {

// `undecided` are the samples on lines that may be shared, or may only change hands.
Quality assess_quality(const Recording& recording, uint64_t undecided = 0);

}  // namespace contend
