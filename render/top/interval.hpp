// A few seconds of a target, as `contend top` shows, prints and saves them.
#pragma once

#include "model/report.hpp"

namespace contend {

struct TopInterval {
  uint64_t number = 1;
  uint64_t start_ns = 0;  // since the first began
  Report report;
  Recording recording;
};

}  // namespace contend
