// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Reports each goroutine of one process that comes to wait for a semaphore, and each that is woken.
// It only reads the process, and uses none of the kernel's types, so that it loads in a moment.
#include <asm/ptrace.h>
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "bpf/go_records.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 1 << 21);
} events SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct go_counts);
} counts SEC(".maps");

// The places whose stack has been copied, for up to INSTANCES_OF_A_PLACE semaphores each.
enum { INSTANCES_OF_A_PLACE = 3 };
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1024);
  __type(key, __u64);
  __type(value, __u8);
} copied SEC(".maps");

// Null while the ring is full. A gap in the midst of the events would pair the wrong ones.
static __always_inline struct go_counts* count_trap(void) {
  struct go_counts* all = bpf_map_lookup_elem(&counts, &(__u32){0});
  if (!all) return 0;
  __sync_fetch_and_add(&all->traps, 1);
  return all->full_since_ns ? 0 : all;
}

// Go keeps frame pointers. Returns how many calls it found.
static __always_inline __u64 walk_frames(__u64 frame, struct go_event* event) {
  __u64 count = 0;
  for (; count < GO_MOST_CALLS; ++count) {
    __u64 saved[2];
    if (!frame || bpf_probe_read_user(saved, sizeof(saved), (void*)frame) || !saved[1]) break;
    frame = saved[0];
    event->calls[count] = saved[1];
  }
  return count;
}

static __always_inline void emit(struct go_counts* all, struct go_event* event, __u64 calls) {
  const __u64 bytes = __builtin_offsetof(struct go_event, calls) + calls * sizeof(__u64);
  if (bpf_ringbuf_output(&events, event, bytes, BPF_RB_NO_WAKEUP))
    all->full_since_ns = event->time_ns;
}

static __always_inline int emit_with_stack(__u64 stack_pointer, struct go_event* event,
                                           __u64 calls) {
  __u64 place = (event->semaphore >> 3) % INSTANCES_OF_A_PLACE;
  for (int i = 0; i < 4; ++i) place = place * 0x9e3779b97f4a7c15 + event->calls[i];
  if (bpf_map_lookup_elem(&copied, &place) ||
      bpf_map_update_elem(&copied, &place, &(__u8){0}, BPF_NOEXIST))
    return 0;
  struct go_event_with_stack* record = bpf_ringbuf_reserve(&events, sizeof(*record), 0);
  if (!record) return 0;
  __u64 stack_end = 0;  // g.stack.hi
  bpf_probe_read_user(&stack_end, sizeof(stack_end), (void*)(event->goroutine + 8));
  __u64 bytes = stack_end - stack_pointer;
  if (bytes > GO_STACK_BYTES) bytes = GO_STACK_BYTES;
  record->event = *event;
  record->call_count = calls;
  record->stack_pointer = stack_pointer;
  record->stack_bytes = bytes;
  bpf_probe_read_user(record->stack, bytes, (void*)stack_pointer);
  bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
  return 1;
}

// Go keeps its goroutine in R14. The stack is reported as it was when the function was entered.
SEC("uprobe")
int contend_acquire(struct pt_regs* regs) {
  struct go_counts* all = count_trap();
  if (!all) return 0;
  struct {
    __u64 callers_frame, return_address, semaphore;
  } frame = {};
  bpf_probe_read_user(&frame, sizeof(frame), (void*)regs->rbp);
  struct go_event event = {bpf_ktime_get_ns(), regs->r14, frame.semaphore};
  const __u64 calls = walk_frames(frame.callers_frame, &event);
  if (!emit_with_stack(regs->rbp + 8, &event, calls)) emit(all, &event, calls);
  return 0;
}

// The argument, in RAX, is a sudog, which starts with its goroutine.
SEC("uprobe")
int contend_release(struct pt_regs* regs) {
  struct go_counts* all = count_trap();
  if (!all) return 0;
  struct go_event event = {bpf_ktime_get_ns()};
  bpf_probe_read_user(&event.goroutine, sizeof(event.goroutine), (void*)regs->rax);
  emit(all, &event, walk_frames(regs->rbp, &event));
  return 0;
}
