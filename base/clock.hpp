// The clock that perf events and eBPF records are stamped with.
#pragma once

#include <cstdint>
#include <ctime>

namespace contend {

inline uint64_t monotonic_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return uint64_t(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

}  // namespace contend
