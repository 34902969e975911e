// What the probes in Go's runtime write. Both C++ and eBPF include this.
#pragma once

#include <linux/types.h>

enum { GO_MOST_CALLS = 32, GO_STACK_BYTES = 2048 };

// It is cut short after its last call.
struct go_event {
  __u64 time_ns;
  __u64 goroutine;
  __u64 semaphore;
  __u64 calls[GO_MOST_CALLS];
};

struct go_event_with_stack {
  struct go_event event;
  __u64 call_count;
  __u64 stack_pointer;
  __u64 stack_bytes;
  __u8 stack[GO_STACK_BYTES];
};

struct go_counts {
  __u64 traps;
  __u64 full_since_ns;  // nothing is written from then on, until this is 0 again
};
