// What the programs that look into the kernel share with user space.
#pragma once

#include <linux/types.h>

enum { KERNEL_READ_BYTES = 4096 };

// The raw data of a perf sample. It stands for weight_ns / size_ns waits like it.
struct kernel_wait_record {
  __u64 lock;
  __u64 wait_ns;
  __u64 size_ns;
  __u64 weight_ns;
};
