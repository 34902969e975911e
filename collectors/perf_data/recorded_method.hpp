// Decides which of a file's events can show sharing, and what they cannot see.
#pragma once

#include <string>
#include <vector>

#include "collectors/perf_data/event_table.hpp"
#include "collectors/perf_data/features.hpp"
#include "model/sample_method.hpp"

namespace contend::perf_data {

struct RecordedMethod {
  SampleMethod method;
  // Why no sample is of use, and the command that records some that are. Otherwise empty.
  std::string blind_reason;
};

// Prefers memory samples to a timer's, and marks the events whose samples are to be used.
RecordedMethod choose_recorded_method(std::vector<RecordedEvent>& events, const Features& features);

}  // namespace contend::perf_data
