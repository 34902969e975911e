// Sends a call's registers and stack to user space.
#pragma once

#include "bpf/budget.h"
#include "bpf/lock_calls.h"

struct ended_call {
  struct call_shape call;
  __u64 now;
  __u64 wait_ns;
  __u64 ready_ns;
  __u64 weight_ns;
  __u32 outcome;
};

// It must be a constant, as read_user()'s `remote` must.
enum stack_source { STACK_OF_CURRENT, STACK_OF_OTHER, STACK_KEPT };

// Reads no more than `most_pages` of the stack.
INLINE void read_caller(struct stack_record* record, const struct call_shape* call,
                        struct task_struct* task, struct pt_regs* regs, __u64 most_pages,
                        bool remote) {
  record->call = *call;
  copy_registers(record->registers, regs);
  __builtin_memset(record->nearby, 0, sizeof(record->nearby));
  if (is_futex_op(call->op)) {
    read_user(record->nearby, sizeof(record->nearby), call->address - NEARBY_BEFORE * sizeof(__u32),
              task, remote);
  }
  // A page at a time, because a read that runs off the top of the stack fails as a whole.
  const __u64 base = call->sp & -(__u64)STACK_PAGE_BYTES;
  record->stack_pages = 0;
#pragma unroll
  for (int page = 0; page < STACK_PAGES; ++page) {
    const __u64 from = base + page * STACK_PAGE_BYTES;
    if (page >= most_pages || !read_user(record->stack[page], STACK_PAGE_BYTES, from, task, remote))
      break;
    record->stack_pages = page + 1;
  }
}

INLINE struct stack_record* kept_stack(struct task_struct* task) {
  const __u64 key = (__u64)task;
  return bpf_map_lookup_elem(&kept_stacks, &key);
}

INLINE void discard_stack(struct task_struct* task) {
  const __u64 key = (__u64)task;
  if (kept_stack(task)) bpf_map_delete_elem(&kept_stacks, &key);
}

// The scheduler's hook cannot read the memory of the task that it switches to, and only then is it
// known whether the wait was long enough to be sampled. So every sleeper leaves a copy.
INLINE void keep_stack(const struct call_shape* call, struct task_struct* task,
                       struct pt_regs* regs, bool remote) {
  const __u64 key = (__u64)task;
  if (!kept_stack(task)) bpf_map_update_elem(&kept_stacks, &key, &blank_stack, BPF_NOEXIST);
  struct stack_record* kept = kept_stack(task);
  if (!kept) return;
  // A read past the top of the stack costs a page fault, so the top is looked for only once.
  const bool knows_top = kept->stack_pages > 0 && (kept->call.sp ^ call->sp) < STACK_PAGE_BYTES;
  read_caller(kept, call, task, regs, knows_top ? kept->stack_pages : STACK_PAGES, remote);
}

INLINE bool send_stack(const struct ended_call* ended, const struct word_key* key,
                       struct task_struct* task, struct pt_regs* regs, enum stack_source source) {
  struct futex_totals* total = ONLY_ENTRY(totals);
  if (!total) return false;
  pay_for_stack(ended->now);
  const struct stack_record* kept = source == STACK_KEPT ? kept_stack(task) : 0;
  const bool available =
      source != STACK_KEPT || (kept && kept->call.sp == ended->call.sp && kept->stack_pages > 0);
  struct stack_record* record = available ? bpf_ringbuf_reserve(&stacks, sizeof(*record), 0) : 0;
  if (!record) {
    count(&total->dropped_stacks);
    return false;
  }
  if (source == STACK_KEPT) {
    bpf_probe_read_kernel(record, sizeof(*record), kept);
  } else {
    read_caller(record, &ended->call, task, regs, STACK_PAGES, source == STACK_OF_OTHER);
  }
  // A thread that woke while a look copied its stack has changed it.
  if (source == STACK_OF_OTHER && ended->call.op == OP_SLEEP &&
      (!is_asleep(task) || stack_pointer(regs) != ended->call.sp)) {
    bpf_ringbuf_discard(record, BPF_RB_NO_WAKEUP);
    return false;
  }
  count(&total->stacks);
  name_lock(record, &ended->call, task);
  record->time_ns = ended->now;
  record->wait_ns = ended->wait_ns;
  record->weight_ns = ended->weight_ns;
  record->key = *key;
  record->outcome = ended->outcome;
  record->pid = process_id(task);
  record->tid = id_in_namespace(task, config.pid_namespace);
  record->own_tid = id_in_namespace(task, 0);
  bpf_probe_read_kernel(record->thread_name, sizeof(record->thread_name), task->comm);
  // Waking the reader for each stack would take a CPU from the target. It comes on a timer.
  const bool filling = bpf_ringbuf_query(&stacks, BPF_RB_AVAIL_DATA) >
                       bpf_ringbuf_query(&stacks, BPF_RB_RING_SIZE) / 4;
  bpf_ringbuf_submit(record, filling ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
  return true;
}
