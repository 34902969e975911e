// What a PERF_SAMPLE_DATA_SRC word says about a sampled load or store.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "model/events.hpp"

namespace contend {

// Empty when the word names neither a load nor a store, as with events that are not memory events.
// The caller fills in the address and the latency.
std::optional<HardwareAccess> decode_data_source(uint64_t word);

// A recording has few distinct words, in an order that no branch predictor can follow.
class DataSourceCache {
 public:
  const std::optional<HardwareAccess>& decode(uint64_t word) {
    Entry& entry = entries_[word * 0x9e3779b97f4a7c15 >> (64 - kIndexBits)];
    if (entry.word != word) entry = {word, decode_data_source(word)};
    return entry.access;
  }

 private:
  static constexpr int kIndexBits = 6;
  struct Entry {
    uint64_t word = 0;
    std::optional<HardwareAccess> access;
  };

  std::array<Entry, 1 << kIndexBits> entries_;
};

// Whether the IBS unit of this AMD processor says that a line was modified. Zen 3 never does.
bool ibs_reports_hitm(int family, int model);

}  // namespace contend
