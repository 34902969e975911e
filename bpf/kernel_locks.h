// Times the target's waits for the kernel's own locks, and sends a sample of them to user space.
//
// The two tracepoints fire only when a lock is not free, but then with any other lock held. So this
// allocates nothing and takes no lock, and leaves the copying of stacks to perf, which does the
// same.
#pragma once

#include "bpf/budget.h"
#include "bpf/kernel_records.h"

INLINE bool runs_target(void);

// From the kernel's trace/events/lock.h.
enum { LOCK_SPINS = 1 << 0, LOCK_IS_MUTEX = 1 << 5 };

enum {
  WAITER_SLOTS = 1 << 14,
  // A wait this long always gets a stack while the budget lasts, and a shorter one by chance.
  CERTAIN_NS = 500 * 1000,
  // Added to each wait, so that the briefest are counted too.
  LEAST_SIZE_NS = CERTAIN_NS / 32,
};

// A line to itself. Two threads whose ids fall on one slot may lose a wait.
struct lock_waiter {
  __u64 lock;  // 0 between waits
  __u64 began_ns;
  __u32 thread;
  __u32 sleeps;
  __u64 unused[5];
};
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, WAITER_SLOTS);
  __type(key, __u32);
  __type(value, struct lock_waiter);
} lock_waiters SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
  __uint(key_size, sizeof(__u32));
  __uint(value_size, sizeof(__u32));
} kernel_waits SEC(".maps");

INLINE struct lock_waiter* slot_of(__u32 thread) {
  return bpf_map_lookup_elem(&lock_waiters, &(__u32){thread % WAITER_SLOTS});
}

INLINE int end_wait(void* context, __u64 lock) {
  const __u32 thread = bpf_get_current_pid_tgid();
  struct lock_waiter* waiter = slot_of(thread);
  if (!waiter || waiter->lock != lock || waiter->thread != thread) return 0;
  waiter->lock = 0;
  const __u64 now = bpf_ktime_get_ns();
  struct kernel_wait_record record = {lock, now - waiter->began_ns};
  record.size_ns = record.wait_ns + LEAST_SIZE_NS;
  record.weight_ns =
      stack_weight(record.size_ns, (__u64)CERTAIN_NS << THRESHOLD_SHIFT, draw_random(), false, now);
  if (record.weight_ns == 0) return 0;
  pay_for_stack(now);
  bpf_perf_event_output(context, &kernel_waits, BPF_F_CURRENT_CPU, &record, sizeof(record));
  return 0;
}

// These have no types, so they load on a kernel that lacks the tracepoints too.
SEC("raw_tp/contention_begin")
int BPF_PROG(contend_lock_begin, __u64 lock, __u32 flags) {
  // The timer's samples show the spinning for a mutex, as they must for an rwsem.
  if ((flags & LOCK_SPINS) && (flags & LOCK_IS_MUTEX)) return end_wait(ctx, lock);
  if (!runs_target()) return 0;
  const __u32 thread = bpf_get_current_pid_tgid();
  struct lock_waiter* waiter = slot_of(thread);
  if (!waiter) return 0;
  // The spinlocks on the way to sleep are part of the longer wait.
  if ((flags & LOCK_SPINS) && waiter->lock && waiter->sleeps && waiter->thread == thread) return 0;
  waiter->began_ns = bpf_ktime_get_ns();
  waiter->thread = thread;
  waiter->sleeps = !(flags & LOCK_SPINS);
  waiter->lock = lock;
  return 0;
}

SEC("raw_tp/contention_end")
int BPF_PROG(contend_lock_end, __u64 lock) { return end_wait(ctx, lock); }
