// The processor's samples of a whole run, line by line.
#pragma once

#include <cstdint>
#include <vector>

#include "model/hardware_counts.hpp"
#include "model/table.hpp"

namespace contend {

// The sampled loads of one thread at one place in the code.
struct LoadCounts {
  uint64_t loads = 0;
  uint64_t cycles = 0;
  uint64_t local_hitm = 0;
  uint64_t remote_hitm = 0;

  LoadCounts& operator+=(const LoadCounts& other) {
    loads += other.loads;
    cycles += other.cycles;
    local_hitm += other.local_hitm;
    remote_hitm += other.remote_hitm;
    return *this;
  }
};

struct HardwareLine {
  uint64_t address = 0;  // of 64 bytes, in the first process seen to touch them
  HardwareCounts counts;
  std::vector<int> cpus;  // in rising order; empty when the source does not say
  // The slowest load that took it from another core.
  StackId stack{};
  NameId name{};
  // The entries of Recording::lines for this line and for its pair, or -1.
  int line = -1;
  int pair = -1;
  KeptSiteId kept_site = KeptSiteId::None;
  uint64_t load_address = 0;  // of that load, if its site is kept
};

struct HardwareEvidence {
  HardwareCounts totals;
  // Those that a load took from another core, and those that threads were seen to share.
  std::vector<HardwareLine> lines;
  std::vector<int> node_of_cpu;  // negative where unknown
};

}  // namespace contend
