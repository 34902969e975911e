// Tells a swap that takes a lock from one that updates data, by the values that samples find in it.
// A lock has the same few, such as 0 and 1, and a sum or a pointer has a new one nearly every time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>

namespace contend {

class SwapValues {
 public:
  void note(uint64_t ip, uint64_t value) {
    constexpr size_t kMostSwaps = 20'000;
    if (swaps_.size() >= kMostSwaps && !swaps_.contains(ip)) swaps_.clear();
    Swap& swap = swaps_[ip];
    ++swap.samples;
    if (std::ranges::count(swap.latest, value) == 0)
      swap.latest[swap.new_values++ % swap.latest.size()] = value;
  }

  bool swaps_data(uint64_t ip) const {
    const auto swap = swaps_.find(ip);
    return swap != swaps_.end() && swap->second.new_values > 2 &&
           swap->second.new_values * 2 > swap->second.samples;
  }

 private:
  struct Swap {
    std::array<uint64_t, 8> latest{};
    uint64_t new_values = 0;
    uint64_t samples = 0;
  };

  std::unordered_map<uint64_t, Swap> swaps_;
};

}  // namespace contend
