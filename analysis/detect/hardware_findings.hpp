// Adds the processor's figures to a report, and ranks its lines by the latency that they caused.
#pragma once

#include "analysis/model/report.hpp"

namespace contend {

// Gives each finding its figures, drops those that cost too little, and lists every HITM line.
// Without a timer, `report.lines` must not have been filtered by share.
void add_hardware_findings(const Recording& recording, Report& report);

}  // namespace contend
