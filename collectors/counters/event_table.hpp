// The raw codes of the coherence, fence and lock events of each processor.
#pragma once

#include <cstdint>
#include <optional>

#include "collectors/counters/cpu_identity.hpp"

namespace contend {

enum class CoherenceEvent {
  LoadHitmLocal,
  LoadHitmRemote,
  RfoHitmLocal,
  RfoHitmRemote,
  OrderingClears,
  StoreBufferStalls,
  LockedInstructions,
};

struct RawEvent {
  const char* name;  // libpfm's, where it has one
  uint64_t config;
  uint64_t config1 = 0;
  const char* proxy = nullptr;  // what it really counts, when that is only near the meaning
};

// Empty when the processor has no such event.
std::optional<RawEvent> raw_event(Microarchitecture core, CoherenceEvent event);

}  // namespace contend
