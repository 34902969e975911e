// A question for hardware watchpoints: who else touches these words?
#pragma once

#include <cstdint>
#include <vector>

namespace contend {

struct WatchedWord {
  int tid = 0;
  uint64_t address = 0;  // 8-byte aligned, in that thread's process
  bool reads_too = false;
};

// The words of one thread are adjacent, and no more than it has slots.
using WatchRequest = std::vector<WatchedWord>;

constexpr size_t kWatchSlots = 4;

}  // namespace contend
