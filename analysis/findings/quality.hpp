// Whether a recording saw enough for an empty report to mean a healthy program.
#pragma once

#include "model/report.hpp"

namespace contend {

Quality assess_quality(const Recording& recording);

}  // namespace contend
