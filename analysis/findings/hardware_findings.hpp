// Adds the processor's figures to a report, and ranks its lines by the latency that they caused.
#pragma once

#include "model/report.hpp"

namespace contend {

// The Quality::reason of a run whose hardware samples cannot be clean.
constexpr std::string_view kBlindToHitm =
    "These samples cannot show HITM. The timer finds sharing without it: use `contend record "
    "--source timer -- COMMAND`.";

// Gives each finding its figures, drops those that cost too little, and lists every HITM line.
// Without a timer, `report.lines` must not have been filtered by share.
void add_hardware_findings(const Recording& recording, Report& report);

}  // namespace contend
