// A heap block as `record --heap` finds it in a running program.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace contend {

struct HeapBlock {
  uint64_t address = 0;
  uint64_t size = 0;
  std::vector<uint64_t> return_addresses;  // of the allocation, innermost first

  bool operator==(const HeapBlock&) const = default;
};

// The block that held an address at a time of CLOCK_MONOTONIC, if it is still allocated.
using HeapBlockFinder =
    std::function<std::optional<HeapBlock>(int pid, uint64_t address, uint64_t time_ns)>;

}  // namespace contend
