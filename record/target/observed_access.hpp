// One access to memory, as any sample source reports it to the detector.
#pragma once

#include <cstdint>

#include "model/access.hpp"
#include "record/target/process_table.hpp"
#include "record/target/site_table.hpp"

namespace contend {

enum class Sighting : uint8_t {
  Nearby,   // in the basic block of a sample
  Blamed,   // and charged with its time
  Watched,  // caught by a watchpoint
};

// What a hardware sample adds.
struct PreciseSighting {
  uint16_t cycles = 0;
  bool present : 1 = false;
  bool load : 1 = false;
  bool local_hitm : 1 = false;
  bool remote_hitm : 1 = false;
  bool transferred : 1 = false;  // a HITM or a peer hit
};

struct ObservedAccess {
  uint64_t time_ns = 0;
  MemoryLocation location;
  uint64_t address = 0;
  int tid = 0;
  SiteId site{};
  // When watched: the most of another thread's time that accesses this frequent could cost.
  float greatest_cost = 0;
  int16_t cpu = -1;
  uint16_t size = 0;
  AccessKind kind = AccessKind::Read;
  Sighting sighting = Sighting::Blamed;
  PreciseSighting precise;
  bool failed_swap = false;
  bool buffered = false;  // a store, charged with a sample of a later loop
  uint32_t task = 0;      // tells goroutines apart; 0 for a thread's own work
};

// A goroutine that has moved to another thread does not share with itself.
inline bool by_one_task(const ObservedAccess& one, const ObservedAccess& other) {
  return one.task != 0 && one.task == other.task;
}

}  // namespace contend
