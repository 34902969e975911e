// Makes a recording from a perf.data file, with the same detection and naming as a live one.
#pragma once

#include <string>

#include "collectors/perf_data/perf_data_file.hpp"
#include "model/recording.hpp"

namespace contend::perf_data {

// `symfs` is a root under which to look for the programs first. The recording holds lines of the
// one size only.
Recording recording_from_perf_data(const std::string& path, const std::string& symfs,
                                   uint32_t line_size);

}  // namespace contend::perf_data
