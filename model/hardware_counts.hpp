// What the processor's own samples say about one line or a whole run.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "model/events.hpp"

namespace contend {

// They count samples, not accesses.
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
  // Loads by MemoryLevel.
  std::array<uint64_t, size_t(MemoryLevel::RemoteRam) + 1> levels{};

  uint64_t samples() const { return loads + stores; }
  uint64_t transfers() const { return hitm + local_peer + remote_peer; }

  // Without branches on the kind of access, which comes in no order.
  void add(const HardwareAccess& access) {
    const uint64_t store = access.is_store;
    const uint64_t load = 1 - store;
    loads += load;
    stores += store;
    locked += access.locked;
    // The processor vouches for nothing else in a sample that has no address.
    if (access.address == 0) return;
    store_misses += store * access.missed_l1;
    levels[size_t(access.level)] += load;
    const uint64_t cycles = load * access.latency_cycles;
    load_cycles += cycles;
    hitm += access.local_hitm | access.remote_hitm;
    local_hitm += access.local_hitm;
    remote_hitm += access.remote_hitm;
    local_peer += access.local_peer;
    remote_peer += access.remote_peer;
    local_hitm_cycles += cycles * access.local_hitm;
    remote_hitm_cycles += cycles * access.remote_hitm;
  }
  HardwareCounts& operator+=(const HardwareCounts& other);
};

struct HardwareFigure {
  const char* name;
  uint64_t HardwareCounts::*member;
  bool needs_hitm = false;  // a processor that cannot report HITM leaves it at 0
};

constexpr std::array<HardwareFigure, 12> kHardwareFigures = {{
    {"loads", &HardwareCounts::loads},
    {"stores", &HardwareCounts::stores},
    {"locked", &HardwareCounts::locked},
    {"store_misses", &HardwareCounts::store_misses},
    {"hitm", &HardwareCounts::hitm, true},
    {"local_hitm", &HardwareCounts::local_hitm, true},
    {"remote_hitm", &HardwareCounts::remote_hitm, true},
    {"local_peer", &HardwareCounts::local_peer, true},
    {"remote_peer", &HardwareCounts::remote_peer, true},
    {"load_cycles", &HardwareCounts::load_cycles},
    {"local_hitm_cycles", &HardwareCounts::local_hitm_cycles, true},
    {"remote_hitm_cycles", &HardwareCounts::remote_hitm_cycles, true},
}};

// In the order of MemoryLevel.
constexpr std::array<const char*, HardwareCounts{}.levels.size()> kLevelNames = {
    "unknown", "l1", "lfb", "l2", "l3", "remote_cache", "local_ram", "remote_ram"};

inline HardwareCounts& HardwareCounts::operator+=(const HardwareCounts& other) {
  for (const HardwareFigure& figure : kHardwareFigures)
    this->*figure.member += other.*figure.member;
  for (size_t level = 0; level < levels.size(); ++level) levels[level] += other.levels[level];
  return *this;
}

}  // namespace contend
