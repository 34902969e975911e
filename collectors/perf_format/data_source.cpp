#include "collectors/perf_format/data_source.hpp"

#include <linux/perf_event.h>

namespace contend {
namespace {

constexpr uint64_t kRemoteCacheBits = PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2;
constexpr uint64_t kRemoteRamBits = PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2;
constexpr uint64_t kLevelNumberL2MissBuffer = 0x05;  // PERF_MEM_LVLNUM_L2_MHB, from Linux 6.11

// With a hop count, the remote bit can also mean another core of the same node.
bool is_remote(perf_mem_data_src source) {
  return source.mem_remote != 0 && source.mem_hops != PERF_MEM_HOPS_0;
}

MemoryLevel level_by_number(perf_mem_data_src source) {
  const bool remote = is_remote(source);
  switch (source.mem_lvl_num) {
    case PERF_MEM_LVLNUM_L1: return MemoryLevel::L1;
    case kLevelNumberL2MissBuffer:
    case PERF_MEM_LVLNUM_LFB: return MemoryLevel::FillBuffer;
    case PERF_MEM_LVLNUM_L2: return remote ? MemoryLevel::RemoteCache : MemoryLevel::L2;
    case PERF_MEM_LVLNUM_L3:
    case PERF_MEM_LVLNUM_L4:
    case PERF_MEM_LVLNUM_ANY_CACHE: return remote ? MemoryLevel::RemoteCache : MemoryLevel::L3;
    case PERF_MEM_LVLNUM_RAM:
    case PERF_MEM_LVLNUM_PMEM:
    case PERF_MEM_LVLNUM_CXL: return remote ? MemoryLevel::RemoteRam : MemoryLevel::LocalRam;
    default: return MemoryLevel::Unknown;
  }
}

// The word names a level twice: by the older bits, which perf c2c reads, and by a number, which is
// all that some newer sources fill in.
MemoryLevel level_of(perf_mem_data_src source) {
  const uint64_t bits = source.mem_lvl;
  if ((bits & PERF_MEM_LVL_HIT) != 0) {
    if ((bits & PERF_MEM_LVL_L1) != 0) return MemoryLevel::L1;
    if ((bits & PERF_MEM_LVL_LFB) != 0) return MemoryLevel::FillBuffer;
    if ((bits & PERF_MEM_LVL_L2) != 0) return MemoryLevel::L2;
    if ((bits & PERF_MEM_LVL_L3) != 0) return MemoryLevel::L3;
    if ((bits & PERF_MEM_LVL_LOC_RAM) != 0) return MemoryLevel::LocalRam;
    if ((bits & kRemoteRamBits) != 0) return MemoryLevel::RemoteRam;
  }
  if ((bits & kRemoteCacheBits) != 0) return MemoryLevel::RemoteCache;
  // A miss names the level that did not have the line.
  const bool missed = (bits & (PERF_MEM_LVL_MISS | PERF_MEM_LVL_HIT)) == PERF_MEM_LVL_MISS;
  return missed ? MemoryLevel::Unknown : level_by_number(source);
}

// These are perf c2c's rules, so that the two tools agree. Zen 2 cannot tell its own L3 from
// another on the node and sets both bits, which makes one load both local and remote.
void find_transfer(perf_mem_data_src source, HardwareAccess& load) {
  const bool modified = (source.mem_snoop & PERF_MEM_SNOOP_HITM) != 0;
  const bool peer = (source.mem_snoopx & PERF_MEM_SNOOPX_PEER) != 0;
  const bool far = load.level == MemoryLevel::RemoteCache ||
                   (source.mem_lvl & kRemoteCacheBits) != 0 ||
                   (source.mem_remote != 0 && source.mem_hops == 0);
  load.local_hitm = modified && load.level == MemoryLevel::L3;
  load.local_peer = peer && (load.level == MemoryLevel::L2 || load.level == MemoryLevel::L3);
  if (far && (source.mem_snoop & PERF_MEM_SNOOP_HIT) == 0) {
    load.remote_hitm = modified;
    load.remote_peer = peer && !modified;
  }
}

}  // namespace

std::optional<HardwareAccess> decode_data_source(uint64_t word) {
  const perf_mem_data_src source{word};
  if ((source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)) == 0) return std::nullopt;
  HardwareAccess access{.level = level_of(source),
                        .is_store = (source.mem_op & PERF_MEM_OP_LOAD) == 0,
                        .locked = (source.mem_lock & PERF_MEM_LOCK_LOCKED) != 0};
  access.missed_l1 = access.level == MemoryLevel::Unknown
                         ? (source.mem_lvl & PERF_MEM_LVL_MISS) != 0
                         : access.level != MemoryLevel::L1;
  if (!access.is_store) find_transfer(source, access);
  return access;
}

bool ibs_reports_hitm(int family, int model) {
  constexpr int kZen3And4 = 0x19;
  const bool zen3 = family == kZen3And4 && (model <= 0x0f || (model >= 0x20 && model <= 0x5f));
  return family > 0 && !zen3;
}

}  // namespace contend
