// Brings the accesses of each line together, in order of time.
//
// They arrive in order of time already, or nearly so, which a counting sort by line keeps. That is
// several times faster than comparing, and a perf.data file can hold millions.
#pragma once

#include <span>
#include <vector>

#include "record/target/observed_access.hpp"

namespace contend {

class LineSorter {
 public:
  // One span to a line, in order of first access. They last until the next call.
  std::vector<std::span<const ObservedAccess>> sort(std::span<const ObservedAccess> accesses,
                                                    uint32_t line_size);

 private:
  std::vector<ObservedAccess> sorted_;
};

}  // namespace contend
