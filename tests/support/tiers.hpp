// Skips for tests that need more than a compiler. In CI such a skip is a failure, except for a PMU.
// With CONTEND_PURE_TESTS set they are all skipped, as under sanitizers, which distort timing.
#pragma once

#include <gtest/gtest.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "base/file_descriptor.hpp"

namespace contend::test {

inline bool can_open_event(uint32_t type, uint64_t config) {
  perf_event_attr attr{.type = type, .size = sizeof(attr), .config = config};
  attr.exclude_kernel = 1;
  return bool(FileDescriptor(int(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0))));
}

inline int usable_cpu_count() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

}  // namespace contend::test

#define CONTEND_NEEDS(condition, what)                                                          \
  if (std::getenv("CONTEND_PURE_TESTS") != nullptr) GTEST_SKIP() << "is not pure: needs " what; \
  if (!(condition)) {                                                                           \
    if (std::getenv("CI") != nullptr) FAIL() << "needs " what;                                  \
    GTEST_SKIP() << "needs " what;                                                              \
  }

#define NEEDS_ROOT() CONTEND_NEEDS(geteuid() == 0, "root, for eBPF, namespaces or another user")
#define NEEDS_TWO_CPUS() CONTEND_NEEDS(contend::test::usable_cpu_count() >= 2, "two CPUs")
#define NEEDS_PERF_EVENTS()                                                                 \
  CONTEND_NEEDS(contend::test::can_open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK), \
                "perf_event_open")
#define NEEDS_PMU()                                                                 \
  if (!contend::test::can_open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES)) \
  GTEST_SKIP() << "needs hardware counters"
