// Records one of Contend's own workloads for a moment, as `doctor --self-test` does.
#pragma once

#include "analysis/model/recording.hpp"
#include "collectors/sampling/sample_source.hpp"

namespace contend::cli {

// `name` is like "false-sharing/packed".
Recording record_workload(const std::string& name, const SampleSource& source);

}  // namespace contend::cli
