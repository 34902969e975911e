// What is known of the target so far, and the accesses of the current epoch. Every kind of sample
// reads it and adds to it.
#pragma once

#include <optional>
#include <vector>

#include "record/target/allocation_notes.hpp"
#include "record/target/code_cache.hpp"
#include "record/target/observed_access.hpp"
#include "record/target/thread_table.hpp"
#include "symbols/decode/sample_decoder.hpp"
#include "symbols/runtime.hpp"

namespace contend {

struct TargetState {
  Symbolizer& symbolizer;
  MemoryReader read_memory;
  AllocationNotes allocations;
  CodeCache code{symbolizer, read_memory};
  ProcessTable processes;
  ThreadTable threads{0};
  SiteTable sites;
  SampleCounts counts;
  std::vector<ObservedAccess> epoch;
  std::optional<uint64_t> start_ns;  // on the source's own clock
  uint64_t period_ns = 0;

  uint64_t since_start(uint64_t time_ns) const {
    return time_ns - std::min(time_ns, start_ns.value_or(time_ns));
  }
  SampleContext unwind(std::shared_ptr<const ProcessImage> image, const ThreadState& state);
  // A runtime's names must be read while its process lives.
  void tell_runtime(const ProcessImage& image, const ThreadState& state,
                    const SampledAccess& access) {
    if (Runtime* runtime = symbolizer.runtime_of(image)) runtime->note_access(image, state, access);
  }
  // Gives a decoded access its memory and its site.
  ObservedAccess observe(const Event& event, int cpu, SampleContext& context,
                         const DecodedAccess& decoded, Sighting sighting);
};

}  // namespace contend
