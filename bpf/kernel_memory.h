// Reads the kernel's code for user space, which /proc/kcore does not do on every machine.
#pragma once

#include "bpf/kernel.h"
#include "bpf/kernel_records.h"

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u8[KERNEL_READ_BYTES]);
} kernel_bytes SEC(".maps");

// It is attached to nothing. User space runs it with an address and a size, and gets 1 on success.
SEC("raw_tp")
int BPF_PROG(contend_read, const void* address, __u64 size) {
  __u8* into = bpf_map_lookup_elem(&kernel_bytes, &(__u32){0});
  return into && bpf_probe_read_kernel(into, BOUNDED(size, KERNEL_READ_BYTES + 1), address) == 0;
}
