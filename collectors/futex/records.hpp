// Turns the eBPF program's records into the model's values.
#pragma once

#include <span>

#include "bpf/records.h"
#include "model/futex.hpp"

namespace contend {

FutexTotals read_totals(std::span<const futex_totals> per_cpu);
FutexWord read_word(const word_key& key, const word_state& word);
// The sample's stack points into the record.
FutexSample read_sample(const stack_record& record);

}  // namespace contend
