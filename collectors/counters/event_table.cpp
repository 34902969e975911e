// The codes come from Intel's perfmon lists and Linux's pmu-events. Tests check them against libpfm
// for the processors that it knows.
#include "collectors/counters/event_table.hpp"

#include <initializer_list>

namespace contend {
namespace event_table {
namespace {

using enum CoherenceEvent;
using enum Microarchitecture;

constexpr uint32_t on(std::initializer_list<Microarchitecture> cores) {
  uint32_t set = 0;
  for (const Microarchitecture core : cores) set |= 1U << int(core);
  return set;
}

struct EventRow {
  CoherenceEvent event;
  uint32_t cores;
  RawEvent raw;
};

constexpr uint32_t kHaswells = on({Haswell, HaswellServer});
constexpr uint32_t kGoldenCoves = on({SapphireRapids, GoldenCove});
constexpr uint32_t kSinceSkylake = on({SkylakeServer, IceLakeServer}) | kGoldenCoves;
constexpr uint64_t kRfoSnoopHitm = 0x10003c0002;

constexpr const char* kWithReads = "reads as well as ownership requests";
constexpr const char* kNearFills = "fills from the L3 or a nearby core, modified or not";
constexpr const char* kFarFills = "fills from another node's cache, modified or not";
constexpr const char* kAllResyncs = "pipeline restarts of every cause";

constexpr EventRow kEvents[] = {
    {LoadHitmLocal, kHaswells, {"MEM_LOAD_UOPS_L3_HIT_RETIRED:XSNP_HITM", 0x04d2}},
    {LoadHitmLocal,
     on({SkylakeServer, IceLakeServer}),
     {"MEM_LOAD_L3_HIT_RETIRED:XSNP_HITM", 0x04d2}},
    {LoadHitmLocal, kGoldenCoves, {"MEM_LOAD_L3_HIT_RETIRED:XSNP_FWD", 0x04d2}},
    {LoadHitmLocal, on({Gracemont}), {"MEM_LOAD_UOPS_RETIRED:HITM", 0x20d1}},
    {LoadHitmLocal,
     on({Zen2}),
     {"DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_CACHE", 0x0243, 0, kNearFills}},
    {LoadHitmLocal,
     on({Zen3}),
     {"DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:INT_CACHE:EXT_CACHE_LCL", 0x0643, 0, kNearFills}},
    {LoadHitmLocal,
     on({Zen4, Zen5}),
     {"DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:LOCAL_CCX:NEAR_CACHE_NEAR_FAR", 0x0643, 0, kNearFills}},
    {LoadHitmLocal,
     on({Neoverse}),
     {"L2D_CACHE_INVAL", 0x58, 0, "invalidations received, with cache maintenance"}},

    {LoadHitmRemote, on({HaswellServer}), {"MEM_LOAD_UOPS_L3_MISS_RETIRED:REMOTE_HITM", 0x10d3}},
    {LoadHitmRemote,
     on({SkylakeServer, IceLakeServer, SapphireRapids}),
     {"MEM_LOAD_L3_MISS_RETIRED:REMOTE_HITM", 0x04d3}},
    {LoadHitmRemote,
     on({Zen2}),
     {"DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_RMT_CACHE", 0x1043, 0, kFarFills}},
    {LoadHitmRemote,
     on({Zen3}),
     {"DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:EXT_CACHE_RMT", 0x1043, 0, kFarFills}},
    {LoadHitmRemote,
     on({Zen4, Zen5}),
     {"DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:FAR_CACHE_NEAR_FAR", 0x1043, 0, kFarFills}},
    {LoadHitmRemote, on({Neoverse}), {"REMOTE_ACCESS", 0x31, 0, "every access to another socket"}},

    {RfoHitmLocal,
     kHaswells | on({SkylakeServer}),
     {"OFFCORE_RESPONSE_0:DMND_RFO:L3_HIT:SNP_HITM", 0x01b7, kRfoSnoopHitm}},
    {RfoHitmLocal,
     on({IceLakeServer, Gracemont}),
     {"OCR:DEMAND_RFO_L3_HIT_SNOOP_HITM", 0x01b7, kRfoSnoopHitm}},
    {RfoHitmLocal, kGoldenCoves, {"OCR:DEMAND_RFO_L3_HIT_SNOOP_HITM", 0x012a, kRfoSnoopHitm}},
    {RfoHitmLocal,
     on({Zen2, Zen3, Zen4, Zen5}),
     {"REQUESTS_TO_L2_GROUP1:RD_BLK_X", 0x4060, 0, "every store request to the L2"}},
    {RfoHitmLocal, on({Neoverse}), {"L2D_CACHE_REFILL_WR", 0x53, 0, "every L2 refill for a write"}},

    {RfoHitmRemote,
     on({HaswellServer, SkylakeServer}),
     {"OFFCORE_RESPONSE.DEMAND_RFO.L3_MISS.REMOTE_HITM", 0x01b7, 0x103fc00002}},
    {RfoHitmRemote,
     on({IceLakeServer}),
     {"OCR:READS_TO_CORE_REMOTE_CACHE_SNOOP_HITM", 0x01b7, 0x1030000477, kWithReads}},
    {RfoHitmRemote,
     on({SapphireRapids}),
     {"OCR:READS_TO_CORE_REMOTE_CACHE_SNOOP_HITM", 0x012a, 0x1030004477, kWithReads}},

    {OrderingClears,
     kHaswells | kSinceSkylake | on({Gracemont}),
     {"MACHINE_CLEARS:MEMORY_ORDERING", 0x02c3}},
    {OrderingClears, on({Zen4}), {"RESYNCS", 0x0096, 0, kAllResyncs}},
    {OrderingClears, on({Zen5}), {"BP_REDIRECTS:RESYNC", 0x019f, 0, kAllResyncs}},

    {StoreBufferStalls, kHaswells | kSinceSkylake, {"RESOURCE_STALLS:SB", 0x08a2}},
    {StoreBufferStalls, on({Gracemont}), {"MEM_SCHEDULER_BLOCK:ST_BUF", 0x0104}},
    {StoreBufferStalls,
     on({Zen2, Zen3, Zen4, Zen5}),
     {"DISPATCH_RESOURCE_STALL_CYCLES_1:STORE_QUEUE_RSRC_STALL", 0x04ae}},

    {LockedInstructions, kHaswells | on({Gracemont}), {"MEM_UOPS_RETIRED:LOCK_LOADS", 0x21d0}},
    {LockedInstructions, kSinceSkylake, {"MEM_INST_RETIRED:LOCK_LOADS", 0x21d0}},
    {LockedInstructions, on({Zen2}), {"RETIRED_LOCK_INSTRUCTIONS:CACHEABLE_LOCKS", 0x0e25}},
    {LockedInstructions, on({Zen3}), {"LS_LOCKS.CACHEABLE", 0x0e25}},
    {LockedInstructions, on({Zen5}), {"LS_LOCKS.ALL", 0x1f25}},
    {LockedInstructions,
     on({Neoverse}),
     {"STREX_SPEC", 0x6f, 0, "store-exclusives, without LSE atomics"}},
};

}  // namespace
}  // namespace event_table

std::optional<RawEvent> raw_event(Microarchitecture core, CoherenceEvent event) {
  for (const auto& row : event_table::kEvents) {
    if (row.event == event && (row.cores & event_table::on({core})) != 0) return row.raw;
  }
  return std::nullopt;
}

}  // namespace contend
