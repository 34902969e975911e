// The perf_event attributes of a recording, as pure functions.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>

namespace contend {

struct SamplingConfig {
  bool start_at_exec = false;  // for a command that is still held
  bool per_cpu = false;        // the events belong to CPUs, and not to threads and their children
  uint32_t stack_bytes = 8192;
  bool count_lost = true;  // PERF_FORMAT_LOST, which needs Linux 6.0
  bool kernel_waits = false;
};

// A source's event with what every sample needs.
perf_event_attr sampling_attr(perf_event_attr source_event, const SamplingConfig& config);

// Takes eBPF's records of waits for the kernel's locks. They have the fields of a CPU's timer, so
// the two share a ring and a parser.
perf_event_attr kernel_wait_attr(const perf_event_attr& timer, const SamplingConfig& config);

// Reports mappings, names, forks and exits, and a thread's context switches. It takes no samples.
perf_event_attr tracking_attr(const SamplingConfig& config);

// Does nothing but own a ring, which then outlives any thread that writes to it.
perf_event_attr ring_owner_attr(uint32_t wakeup_bytes);

// Traps on one aligned 8-byte word of one thread. x86 cannot trap on reads alone.
perf_event_attr watch_attr(uint64_t address, bool reads_too, bool with_switches = false);

}  // namespace contend
