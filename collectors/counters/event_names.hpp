// Encodes an event that the user names, through libpfm.
#pragma once

#include <string>

#include "collectors/counters/counter_plan.hpp"

namespace contend {

// Takes libpfm's names ("L2_RQSTS:ALL_RFO"), perf's generic ones ("page-faults") and raw codes
// ("r04d2"). Throws a usage error for anything else.
Encoding encode_event_name(const std::string& name);

}  // namespace contend
