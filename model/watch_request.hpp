// A question for hardware watchpoints: who else touches these words?
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace contend {

constexpr size_t kWatchSlots = 4;
constexpr uint64_t kWatchedBytes = 8;
constexpr size_t kHitsPerWord = 5;

struct WatchedWord {
  int tid = 0;
  uint64_t address = 0;  // 8-byte aligned, in that thread's process
  bool reads_too = false;
  size_t hits = kHitsPerWord;  // after which the kernel switches the watchpoint off
};

// The words of one thread are adjacent, and no more than it has slots.
using WatchRequest = std::vector<WatchedWord>;

}  // namespace contend
