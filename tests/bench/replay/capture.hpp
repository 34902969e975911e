// Takes a program's raw perf records, as the sampler's rings hold them.
#pragma once

#include <map>
#include <vector>

#include "collectors/process/target.hpp"

namespace contend::bench {

using Record = std::vector<uint8_t>;

// The samples stay in a file, where they do not count as the reader's memory.
struct Capture {
  std::vector<Record> tracking;  // mappings, names and forks, in order
  FileDescriptor file;
  std::map<int, std::vector<off_t>> samples;  // each thread's, by their place in the file
  size_t sample_bytes = 0;
  size_t count = 0;

  // The record that the kernel would write for such a sample, at another time and place.
  void read_sample(off_t place, uint64_t time_ns, int cpu, Record& record) const;
};

// Starts the held command, and samples it with the default SamplingConfig.
Capture capture(Target& target, int hertz, int seconds);

}  // namespace contend::bench
