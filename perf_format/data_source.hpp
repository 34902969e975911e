// What a PERF_SAMPLE_DATA_SRC word says about a sampled load or store.
#pragma once

#include <cstdint>
#include <optional>

#include "analysis/model/events.hpp"

namespace contend {

// Empty when the word names neither a load nor a store, as with events that are not memory events.
// The caller fills in the address and the latency.
std::optional<HardwareAccess> decode_data_source(uint64_t word);

// Whether the IBS unit of this AMD processor says that a line was modified. Zen 3 never does.
bool ibs_reports_hitm(int family, int model);

}  // namespace contend
