// Words the plan that ends a finding's false sharing.
#pragma once

#include <string>

#include "model/report.hpp"

namespace contend::advice {

// Also fills in the finding's edits and separate_objects.
std::string for_false_sharing(LineFinding& finding, const Recording& recording);

}  // namespace contend::advice
