// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Lets a CPU's sampling events write a sample only while the target runs there. The kernel drops
// every other sample before it copies anything.
#include "bpf/kernel_locks.h"
#include "bpf/kernel_memory.h"
#include "bpf/scope.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

// A byte for every possible process id: it needs no lock and no memory in an interrupt. Every fork
// sets its child's, so nothing has to be cleared at exit.
enum { PROCESS_ID_LIMIT = 1 << 22, IDS_IN_ROW = 1 << 12 };
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, PROCESS_ID_LIMIT / IDS_IN_ROW);
  __type(key, __u32);
  __type(value, __u8[IDS_IN_ROW]);
} members SEC(".maps");

// A thread's scheduling counters at its latest tick.
struct queueing {
  __u64 delay_ns;
  __u64 sleeps;
  __u64 preemptions;
};
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 1 << 14);
  __type(key, __u64);
  __type(value, struct queueing);
} latest_queueing SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u64);
} preempted_ns SEC(".maps");

__u64 adopted_ns;

INLINE __u8* membership(__u32 process) {
  const __u32 row = process / IDS_IN_ROW;
  __u8* ids = bpf_map_lookup_elem(&members, &row);
  return ids ? ids + process % IDS_IN_ROW : 0;
}

// Kernel threads have no memory of their own, and nothing to name.
INLINE bool runs_target(void) {
  const __u8* member = membership(current_process());
  return (config.by_cgroup ? runs_in_cgroup() : member && *member) && FIELD(current_task(), mm);
}

// The scheduler sums how long each thread has queued for a CPU. The part that followed preemptions,
// and not wake-ups, is taken to be in proportion to their numbers.
INLINE void add_preempted_time(struct task_struct* task) {
  if (!bpf_core_field_exists(task->sched_info.run_delay)) return;
  const struct queueing now = {FIELD(task, sched_info.run_delay), FIELD(task, nvcsw),
                               FIELD(task, nivcsw)};
  const __u64 born_ns = FIELD(task, start_time);
  const __u64 key = born_ns << 22 ^ (__u32)bpf_get_current_pid_tgid();
  struct queueing* latest = bpf_map_lookup_elem(&latest_queueing, &key);
  struct queueing before = {};
  if (latest) {
    before = *latest;
    *latest = now;
  } else {
    bpf_map_update_elem(&latest_queueing, &key, &now, BPF_ANY);
    if (born_ns < adopted_ns) return;
  }
  const __u64 preemptions = now.preemptions - before.preemptions;
  __u64* sum = bpf_map_lookup_elem(&preempted_ns, &(__u32){0});
  if (!sum || preemptions == 0) return;
  *sum +=
      (now.delay_ns - before.delay_ns) / (preemptions + now.sleeps - before.sleeps) * preemptions;
}

SEC("perf_event")
int contend_tick(void* context) {
  if (!runs_target()) return 0;
  add_preempted_time(current_task());
  return 1;
}

// For PEBS and IBS, which arrive as non-maskable interrupts.
SEC("perf_event")
int contend_precise(void* context) { return runs_target(); }

SEC("tp_btf/sched_process_fork")
int BPF_PROG(contend_inherit, struct task_struct* parent, struct task_struct* child) {
  const __u8* from = membership(parent->tgid);
  __u8* to = membership(child->tgid);
  if (from && to && from != to) *to = *from;
  return 0;
}

SEC("iter/task")
int contend_adopt(struct bpf_iter__task* context) {
  struct task_struct* task = context->task;
  adopted_ns = bpf_ktime_get_ns();
  if (!task || !is_wanted(task)) return 0;
  __u8* member = membership(task->tgid);
  if (member) *member = 1;
  return 0;
}
