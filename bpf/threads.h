// Which threads are traced, and what is known of each.
//
// They are kept in a hash by the address of their task, which every kernel has; task storage came
// with Linux 5.12. An entry goes when its thread exits, and again when the address is used anew.
#pragma once

#include <asm/errno.h>

#include "bpf/features.h"
#include "bpf/maps.h"

INLINE struct thread_state* state_of(struct task_struct* task) {
  const __u64 key = (__u64)task;
  return bpf_map_lookup_elem(&threads, &key);
}

// How long the thread has waited for a CPU since it was born. The scheduler sums that anyway.
INLINE __u64 run_delay(struct task_struct* task) {
  return bpf_core_field_exists(task->sched_info.run_delay) ? FIELD(task, sched_info.run_delay) : 0;
}

INLINE void count_runnable_time(struct thread_state* thread, struct task_struct* task) {
  struct futex_totals* total = ONLY_ENTRY(totals);
  const __u64 delay_ns = run_delay(task);
  const __u64 counted_ns = thread->counted_delay_ns;
  thread->counted_delay_ns = delay_ns;
  if (total && delay_ns > counted_ns) atomic_add(&total->runnable_ns, delay_ns - counted_ns);
}

// True for just one of any who try at once. The entry stays readable until the program returns.
INLINE bool forget(struct task_struct* task) {
  const __u64 key = (__u64)task;
  struct thread_state* thread = state_of(task);
  if (!thread) return false;
  count_runnable_time(thread, task);
  return bpf_map_delete_elem(&threads, &key) == 0;
}

static __noinline void follow(struct task_struct* task, __u64 since_ns, __u64 address_space) {
  struct tracer_window* span = ONLY_ENTRY(window);
  struct futex_totals* total = ONLY_ENTRY(totals);
  if (!span || !total || span->closed) return;
  const __u64 key = (__u64)task;
  const __u64 delay_ns = run_delay(task);
  const struct thread_state fresh = {.since_ns = since_ns,
                                     .address_space = address_space,
                                     .counted_delay_ns = delay_ns,
                                     .delay_before_ns = delay_ns};
  const long added = bpf_map_update_elem(&threads, &key, &fresh, BPF_NOEXIST);
  if (added != 0 && (int)added != -EEXIST) count(&total->missed);
}

// Null for a thread that is not traced. One that was born while its process was being adopted is
// found through its leader.
INLINE struct thread_state* traced(struct task_struct* task) {
  struct thread_state* thread = state_of(task);
  if (thread) return thread;
  struct thread_state* leader = state_of(FIELD(task, group_leader));
  if (!leader) return 0;
  follow(task, NOT_SEEN_YET, leader->address_space);
  return state_of(task);
}

// A process can join or leave a cgroup at any time, so that is asked at every call.
INLINE struct thread_state* traced_caller(struct task_struct* task) {
  if (!config.by_cgroup) return traced(task);
  if (!runs_in_cgroup()) {
    // Or else the wait of one that has left would be reported as open at the end.
    forget(task);
    return 0;
  }
  if (!traced(task)) follow(task, NOT_SEEN_YET, process_id(task));
  return state_of(task);
}

// An address space is known by the moment when it was made and by its process.
INLINE __u64 new_address_space(struct task_struct* task) {
  return bpf_ktime_get_ns() << 22 | FIELD(task, tgid);
}

INLINE bool is_asleep(struct task_struct* task) {
  if (bpf_core_field_exists(task->__state)) return FIELD(task, __state) != 0;
  return BPF_CORE_READ((struct task_struct___before_5_14*)task, state) != 0;
}

INLINE bool is_being_killed(struct task_struct* task) {
  return FIELD(task, pending.signal.sig[0]) & SIGKILL_BIT;
}

INLINE bool has_signal_pending(struct task_struct* task) {
  return (FIELD(task, pending.signal.sig[0]) |
          BPF_CORE_READ(task, signal, shared_pending.signal.sig[0])) &
         ~FIELD(task, blocked.sig[0]);
}
