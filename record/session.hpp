// Runs the collectors on a target and feeds the analysis, until the measurement ends.
#pragma once

#include "collectors/heap/heap_tracker.hpp"
#include "collectors/process/target.hpp"
#include "collectors/sampling/sample_source.hpp"
#include "model/recording.hpp"

namespace contend {

struct RecorderOptions {
  uint32_t stack_bytes = 8192;
  bool watchpoints = true;
  bool locks = true;
  const HeapTracker* heap = nullptr;  // whose environment the target was launched with
};

Recording record_target(Target& target, const SampleSource& source,
                        const RecorderOptions& options = {});

}  // namespace contend
