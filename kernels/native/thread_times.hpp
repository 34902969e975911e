// How much time the calling thread has lost to other work on its CPU.
#pragma once

#include <cstdint>

namespace contend::kernels {

struct ThreadTimes {
  double wall_ns;
  double cpu_ns;
  double queued_ns;  // ready, but not running
  int64_t sleeps;

  static ThreadTimes now();
  double lost_since(const ThreadTimes& before) const;
};

}  // namespace contend::kernels
