// Advice for bytes that threads really share, where only another design helps.
#pragma once

#include <string>

#include "model/report.hpp"

namespace contend::advice {

std::string for_true_sharing(const LineFinding& finding, const Recording& recording);

}  // namespace contend::advice
