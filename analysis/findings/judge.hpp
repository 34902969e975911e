// Tells false sharing from true on one line.
#pragma once

#include <vector>

#include "model/byte_mask.hpp"
#include "model/report.hpp"

namespace contend {

struct Judgement {
  double false_part = 1;  // of the conflict between threads, the part over different bytes
  bool guarded = false;   // a lock, and data that its holders use
  ByteMask truly_shared;
};

Judgement judge_line(const LineEvidence& line, const Recording& recording);

// Mixed means that each kind makes at least a fifth of the conflict.
Sharing verdict_for(double false_part);

// How much a touch says about who uses its bytes.
double weight_of(const Touch& touch);

}  // namespace contend
