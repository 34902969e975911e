// What a report shows of the processor's own samples.
#pragma once

#include <optional>
#include <vector>

#include "model/hardware_counts.hpp"
#include "model/names.hpp"
#include "model/sample_method.hpp"

namespace contend {

// Of one line, of a finding's lines or of the whole run.
struct HardwareSummary {
  HardwareCounts counts;
  bool sees_hitm = false;
  bool timed = false;        // a timer ran as well, so shares are of CPU time and not of samples
  double latency_share = 0;  // of all sampled loads
  std::vector<int> cpus;
  std::vector<int> nodes;
};

// A line that a load took from another core, with or without a verdict.
struct HitmLine {
  uint64_t address = 0;
  HardwareSummary hardware;
  DataName name;  // what its slowest such load read, and from where
  Stack stack;
  std::optional<size_t> finding;  // in Report::lines
};

}  // namespace contend
