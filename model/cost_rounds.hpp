// What `contend cost` measures: runs of one command on several CPUs and on one, in pairs.
#pragma once

#include <cstdint>
#include <vector>

namespace contend {

// Of the command and all its children.
struct RunUsage {
  double elapsed_ns = 0;
  double cpu_ns = 0;
  double kernel_ns = 0;  // part of `cpu_ns`
  uint64_t sleeps = 0;
  uint64_t threads = 0;  // the most that were seen alive at once
};

struct CostRun : RunUsage {
  std::vector<double> work;  // a count for each group of the user's pattern; empty without one
};

struct CostRound {
  CostRun spread;
  CostRun confined;
  // How many times as long a loop that shares nothing took on all the CPUs at once as on one.
  double control = 1;
};

}  // namespace contend
