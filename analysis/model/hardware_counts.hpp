// What the processor's own samples say about one line, one access or a whole run.
#pragma once

#include <array>
#include <cstdint>

#include "analysis/model/events.hpp"

namespace contend {

constexpr size_t kMemoryLevels = size_t(MemoryLevel::RemoteRam) + 1;

// Every figure counts samples, not accesses.
struct HardwareCounts {
  uint64_t loads = 0;
  uint64_t stores = 0;
  uint64_t locked = 0;
  uint64_t store_misses = 0;  // of the first level
  uint64_t hitm = 0;          // a load that is both local and remote counts once here
  uint64_t local_hitm = 0;
  uint64_t remote_hitm = 0;
  uint64_t local_peer = 0;
  uint64_t remote_peer = 0;
  uint64_t load_cycles = 0;  // these three are sums of latency
  uint64_t local_hitm_cycles = 0;
  uint64_t remote_hitm_cycles = 0;
  std::array<uint64_t, kMemoryLevels> loads_by_level{};

  bool operator==(const HardwareCounts&) const = default;

  uint64_t samples() const { return loads + stores; }
  uint64_t loads_from(MemoryLevel level) const { return loads_by_level[size_t(level)]; }

  void add(const HardwareAccess& access) {
    ++(access.is_store ? stores : loads);
    locked += access.locked;
    // The processor vouches for nothing else in a sample that has no address.
    if (access.address == 0) return;
    if (access.is_store) {
      store_misses += access.missed_l1;
      return;
    }
    ++loads_by_level[size_t(access.level)];
    hitm += access.local_hitm || access.remote_hitm;
    local_hitm += access.local_hitm;
    remote_hitm += access.remote_hitm;
    local_peer += access.local_peer;
    remote_peer += access.remote_peer;
    load_cycles += access.latency_cycles;
    if (access.local_hitm) local_hitm_cycles += access.latency_cycles;
    if (access.remote_hitm) remote_hitm_cycles += access.latency_cycles;
  }
};

}  // namespace contend
