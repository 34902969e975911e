// Runs the collectors on a target and feeds the analysis, until the measurement ends.
#pragma once

#include <functional>

#include "collectors/heap/heap_tracker.hpp"
#include "collectors/process/target.hpp"
#include "collectors/sampling/sample_source.hpp"
#include "model/recording.hpp"

namespace contend {

struct RecorderOptions {
  uint32_t stack_bytes = 8192;
  bool watchpoints = true;
  bool locks = true;
  // Whether to trace futex calls that do not sleep. By default, only for a launched command.
  std::optional<bool> every_futex_call;
  const HeapTracker* heap = nullptr;  // whose environment the target was launched with
};

Recording record_target(Target& target, const SampleSource& source,
                        const RecorderOptions& options = {});

// Cuts a measurement into recordings, one after another. The collectors stay open throughout.
struct Intervals {
  uint64_t length_ns = 0;
  std::function<void(Recording)> take;  // sampling goes on meanwhile
  std::function<bool()> wanted;         // asked often; false ends the measurement at once
};

// The last interval is whatever remains when the target ends, and may be very short.
void record_intervals(Target& target, const SampleSource& source, const RecorderOptions& options,
                      const Intervals& intervals);

}  // namespace contend
