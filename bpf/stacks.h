// Sends a call's registers and stack to user space.
#pragma once

#include "bpf/budget.h"
#include "bpf/threads.h"
#include "bpf/x86_64.h"

struct ended_call {
  struct call_shape call;
  __u64 now;
  __u64 wait_ns;
  __u64 weight_ns;
  __u32 outcome;
};

INLINE bool send_stack(const struct ended_call* ended, struct thread_state* thread,
                       struct task_struct* task, struct pt_regs* regs, bool remote) {
  struct futex_totals* total = ONLY_ENTRY(totals);
  if (!total) return false;
  pay_for_stack(ended->now);
  struct stack_record* record = bpf_ringbuf_reserve(&stacks, sizeof(*record), 0);
  if (!record) {
    count(&total->dropped_stacks);
    return false;
  }
  count(&total->stacks);
  record->time_ns = ended->now;
  record->wait_ns = ended->wait_ns;
  record->weight_ns = ended->weight_ns;
  record->key = thread->key;
  record->call = ended->call;
  record->outcome = ended->outcome;
  record->pid = process_id(task);
  record->tid = id_in_namespace(task, config.pid_namespace);
  record->own_tid = id_in_namespace(task, 0);
  bpf_probe_read_kernel(record->thread_name, sizeof(record->thread_name), task->comm);
  copy_registers(record->registers, regs);
  __builtin_memset(record->nearby, 0, sizeof(record->nearby));
  read_user(record->nearby, sizeof(record->nearby),
            ended->call.address - NEARBY_BEFORE * sizeof(__u32), task, remote);
  // A page at a time, because a read that runs off the top of the stack fails as a whole.
  const __u64 base = ended->call.sp & -(__u64)STACK_PAGE_BYTES;
  record->stack_pages = 0;
#pragma unroll
  for (int page = 0; page < STACK_PAGES; ++page) {
    const __u64 from = base + page * STACK_PAGE_BYTES;
    if (!read_user(record->stack[page], STACK_PAGE_BYTES, from, task, remote)) break;
    record->stack_pages = page + 1;
  }
  // Waking the reader for each stack would take a CPU from the target. It comes on a timer.
  const bool filling = bpf_ringbuf_query(&stacks, BPF_RB_AVAIL_DATA) >
                       bpf_ringbuf_query(&stacks, BPF_RB_RING_SIZE) / 4;
  bpf_ringbuf_submit(record, filling ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
  return true;
}
