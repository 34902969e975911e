// Records one of Contend's own workloads for a moment, as `doctor --self-test` does.
#pragma once

#include "collectors/sampling/sample_source.hpp"
#include "model/recording.hpp"

namespace contend {

// `name` is like "false-sharing/packed".
Recording record_workload(const std::string& name, const SampleSource& source);

}  // namespace contend
