// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Counts the futex calls of chosen processes and their descendants, by operation and by word, and
// samples their stacks.
#include "bpf/blame.h"
#include "bpf/budget.h"
#include "bpf/calls.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

const volatile struct tracer_config config;

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct tracer_window);
} window SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct futex_totals);
} totals SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_TASK_STORAGE);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __type(key, int);
  __type(value, struct thread_state);
} threads SEC(".maps");

// User space sizes these two.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __type(key, struct word_key);
  __type(value, struct word_state);
} words SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
} stacks SEC(".maps");

struct word_state blank_word;  // too large for the eBPF stack

// A macro, because the verifier must see that the key is a constant.
#define ONLY_ENTRY(map) bpf_map_lookup_elem(&(map), &(__u32){0})

INLINE void count(__u64* counter) { __sync_fetch_and_add(counter, 1); }

INLINE struct thread_state* follow(struct task_struct* task, __u64 since_ns, __u64 address_space) {
  struct thread_state fresh = {.since_ns = since_ns, .address_space = address_space};
  struct thread_state* thread =
      bpf_task_storage_get(&threads, task, &fresh, BPF_LOCAL_STORAGE_GET_F_CREATE);
  if (!thread) {
    struct futex_totals* total = ONLY_ENTRY(totals);
    if (total) count(&total->missed);
  }
  return thread;
}

// Null for a thread that is not traced.
INLINE struct thread_state* traced(struct task_struct* task) {
  struct thread_state* thread = bpf_task_storage_get(&threads, task, 0, 0);
  if (thread) return thread;
  struct thread_state* leader = bpf_task_storage_get(&threads, task->group_leader, 0, 0);
  return leader ? follow(task, NOT_SEEN_YET, leader->address_space) : 0;
}

static long key_by_file(struct task_struct* task, struct vm_area_struct* area,
                        struct word_key* key) {
  if (!(area->vm_flags & VM_MAYSHARE) || !area->vm_file) return 0;
  key->offset += area->vm_pgoff * STACK_PAGE_BYTES - area->vm_start;
  key->object = area->vm_file->f_inode->i_ino;
  key->device = area->vm_file->f_inode->i_sb->s_dev;
  key->shared = 1;
  return 0;
}

INLINE void set_key(struct thread_state* thread, struct task_struct* task,
                    const struct call_shape* call) {
  struct word_key key = {.object = thread->address_space, .offset = call->address};
  // The lookup fails while another thread changes the mappings. The last answer then stands.
  if (!call->is_private && bpf_find_vma(task, key.offset, key_by_file, &key, 0) != 0 &&
      thread->key_address == call->address) {
    return;
  }
  thread->key = key;
  thread->key_address = call->address;
}

// Null when the table is full. The totals still have those calls.
INLINE struct word_state* waited_word(struct thread_state* thread, struct task_struct* task,
                                      const struct call_shape* call) {
  set_key(thread, task, call);
  struct word_state* word = bpf_map_lookup_elem(&words, &thread->key);
  if (word) return word;
  const bool added = bpf_map_update_elem(&words, &thread->key, &blank_word, BPF_NOEXIST) == 0;
  word = bpf_map_lookup_elem(&words, &thread->key);
  if (word && added) {
    word->first = *call;
    word->pid = id_in_namespace(task->group_leader, config.pid_namespace);
  }
  return word;
}

INLINE __u32 histogram_bucket(__u64 ns) {
  const __u64 units = ns >> HISTOGRAM_UNIT_SHIFT;
  __u64 rest = units >> HISTOGRAM_STEP_BITS;
  __u64 octave = 0;
  // A base-2 logarithm without branches, which would multiply the verifier's work.
#pragma unroll
  for (int bits = 32; bits > 0; bits /= 2) {
    __u64 high = -(rest >> bits);
    asm volatile("" : "+r"(high));
    const __u64 shift = (high >> 63) * bits;
    rest >>= shift;
    octave += shift;
  }
  const __u64 bucket = (octave << HISTOGRAM_STEP_BITS) + (units >> octave);
  return bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1;
}

INLINE void add_wait(struct word_state* word, __u64 wait_ns) {
  __sync_fetch_and_add(&word->tally.wait_ns, wait_ns);
  __sync_fetch_and_add(&word->histogram[histogram_bucket(wait_ns)], 1);
  for (int tries = 0; tries < 3; ++tries) {
    const __u64 longest = word->max_ns;
    if (wait_ns <= longest) break;
    __sync_val_compare_and_swap(&word->max_ns, longest, wait_ns);
  }
}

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
  record->pid = id_in_namespace(task->group_leader, config.pid_namespace);
  record->tid = id_in_namespace(task, config.pid_namespace);
  record->own_tid = id_in_namespace(task, 0);
  bpf_probe_read_kernel(record->thread_name, sizeof(record->thread_name), task->comm);
  copy_registers(record->registers, regs);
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

// Adds an ended wait to its word, and weighs its stack.
INLINE struct word_state* end_wait(struct ended_call* ended, struct thread_state* thread,
                                   struct task_struct* task) {
  struct word_state* word = thread->on_word ? bpf_map_lookup_elem(&words, &thread->key) : 0;
  if (word) {
    leave_queue(word, ended->now);
    // While a woken thread waited for a CPU, no holder was at fault.
    if (ended->outcome == OUTCOME_WOKEN) take_blame(word, ended->now);
  }
  if (!word || thread->key_address != ended->call.address) {
    word = waited_word(thread, task, &ended->call);
  }
  if (word) {
    if (has_slept(ended->outcome)) add_wait(word, ended->wait_ns);
    ended->weight_ns = stack_weight(ended->wait_ns, word->tally.wait_ns, word->lot,
                                    word->waiter_stacks == 0, ended->now);
  }
  // There is at most one of these to a thread, so they are outside the budget.
  if (ended->outcome == OUTCOME_OPEN) ended->weight_ns = ended->wait_ns + 1;
  return word;
}

INLINE struct word_state* end_release(struct ended_call* ended, struct thread_state* thread) {
  struct word_state* word = thread->on_word ? bpf_map_lookup_elem(&words, &thread->key) : 0;
  // An empty wake is to blame only for waiters who gave up, not for those already on their way.
  if (word && thread->blame_ns > 0 && (ended->outcome == OUTCOME_WOKE || thread->nobody_waits)) {
    ended->wait_ns = thread->blame_ns;
    ended->weight_ns = stack_weight(thread->blame_ns, word->tally.wait_ns, thread->lot,
                                    word->release_stacks == 0, ended->now);
  }
  return word;
}

// Accounts for a call that has returned, or that the end of the trace finds open.
INLINE void end_call(struct ended_call* ended, struct thread_state* thread,
                     struct task_struct* task, struct pt_regs* regs, bool remote) {
  struct tracer_window* span = ONLY_ENTRY(window);
  struct futex_totals* total = ONLY_ENTRY(totals);
  const __u32 op = ended->call.op;
  const __u32 outcome = ended->outcome;
  if (!span || !total || op >= OP_COUNT || outcome >= OUTCOME_COUNT) return;
  // The thread and the end of the trace may both come for one wait. The first takes it.
  __u64 since_ns = __sync_lock_test_and_set(&thread->since_ns, OUTSIDE_FUTEX);
  if (since_ns == OUTSIDE_FUTEX) return;
  if (since_ns == NOT_SEEN_YET) {
    if (!has_slept(outcome)) return;
    since_ns = span->opened_ns;
  }
  // A wait that never slept leaves the queue at the time it joined, so nobody is blamed for it.
  ended->now = since_ns;
  if (has_slept(outcome)) {
    ended->now = bpf_ktime_get_ns();
    ended->wait_ns = ended->now - since_ns;
    __sync_fetch_and_add(&total->tallies[op].wait_ns, ended->wait_ns);
  }
  count(&total->tallies[op].outcomes[outcome]);
  if (!config.trace_words) return;

  struct word_state* word =
      is_wait(op) ? end_wait(ended, thread, task) : end_release(ended, thread);
  if (word) count(&word->tally.outcomes[outcome]);
  if (ended->weight_ns > 0 && send_stack(ended, thread, task, regs, remote) && word) {
    __sync_fetch_and_add(is_wait(op) ? &word->waiter_stacks : &word->release_stacks, 1);
  }
}

INLINE void begin_on_word(struct thread_state* thread, struct task_struct* task,
                          const struct call_shape* call, __u64 now) {
  struct word_state* word;
  if (is_wait(call->op)) {
    word = waited_word(thread, task, call);
    if (!word) return;
    join_queue(word, now);
    // A wait and the release that ends it share a lot, so that their stacks come in pairs.
    word->lot = draw_lot();
  } else {
    set_key(thread, task, call);
    word = bpf_map_lookup_elem(&words, &thread->key);
    if (!word) return;
    thread->lot = word->lot;
    thread->nobody_waits = waiters_in(word->queue) == 0;
    thread->blame_ns = call->op == FUTEX_TRYLOCK_PI ? 0 : take_blame(word, now);
  }
  thread->on_word = true;
}

// This and the next run on every system call of the machine, so the number is tested first.
SEC("tp_btf/sys_enter")
int BPF_PROG(contend_enter, struct pt_regs* regs, long number) {
  const bool resumed = number == NR_RESTART_SYSCALL;
  if (!is_futex_number(number) && !resumed && !is_32_bit_futex(number)) return 0;
  struct task_struct* task = bpf_get_current_task_btf();
  struct thread_state* thread = traced(task);
  struct tracer_window* span = ONLY_ENTRY(window);
  struct futex_totals* total = ONLY_ENTRY(totals);
  if (!thread || !span || !total) return 0;
  if (is_32_bit_call(task)) {
    if (is_32_bit_futex(number)) count(&total->missed);
    return 0;
  }
  if (resumed) number = thread->to_resume;
  if (!is_futex_number(number)) return 0;
  thread->on_word = false;
  if (span->closed) {
    thread->since_ns = OUTSIDE_FUTEX;
    return 0;
  }

  struct call_shape call = {};
  read_call(&call, number, regs, 0, task, false);
  const __u32 op = call.op;
  if (!resumed && op < OP_COUNT) count(&total->calls[op]);
  const __u64 now = bpf_ktime_get_ns();
  if (config.trace_words) begin_on_word(thread, task, &call, now);
  thread->since_ns = now;
  return 0;
}

SEC("tp_btf/sys_exit")
int BPF_PROG(contend_exit, struct pt_regs* regs, long result) {
  long number = syscall_number(regs);
  if (!is_futex_number(number) && number != NR_RESTART_SYSCALL) return 0;
  struct task_struct* task = bpf_get_current_task_btf();
  struct thread_state* thread = traced(task);
  if (!thread || is_32_bit_call(task)) return 0;
  if (number == NR_RESTART_SYSCALL) number = thread->to_resume;
  if (!is_futex_number(number)) return 0;
  thread->to_resume = result == -ERESTART_RESTARTBLOCK ? number : 0;

  struct ended_call ended = {};
  const __u64 woken_index = number == NR_FUTEX_WAITV && result > 0 ? result : 0;
  read_call(&ended.call, number, regs, woken_index, task, false);
  ended.outcome = outcome_of(ended.call.op, result, task);
  end_call(&ended, thread, task, regs, false);
  return 0;
}

// Run once, at the start. It marks threads that may sleep throughout, because the next program can
// sleep and so may not look at a thread's leader.
SEC("iter/task")
int contend_adopt(struct bpf_iter__task* context) {
  struct task_struct* task = context->task;
  if (task) traced(task);
  return 0;
}

// Once the window has closed this ends the open waits, even those that began before the trace did.
// Until then it sends a preview of each long wait.
SEC("iter.s/task")
int contend_open(struct bpf_iter__task* context) {
  struct task_struct* task = context->task;
  if (!task) return 0;
  struct thread_state* thread = bpf_task_storage_get(&threads, task, 0, 0);
  if (!thread || is_32_bit_call(task)) return 0;
  struct pt_regs* regs = (struct pt_regs*)bpf_task_pt_regs(task);
  long number = syscall_number(regs);
  if (number == NR_RESTART_SYSCALL) number = thread->to_resume;
  if (!is_futex_number(number) || !has_not_returned(regs)) return 0;

  struct ended_call ended = {.outcome = OUTCOME_OPEN};
  read_call(&ended.call, number, regs, 0, task, true);
  struct tracer_window* span = ONLY_ENTRY(window);
  if (!span || !is_wait(ended.call.op)) return 0;
  if (span->closed) {
    end_call(&ended, thread, task, regs, true);
    return 0;
  }
  const __u64 since_ns = thread->since_ns;
  ended.now = bpf_ktime_get_ns();
  ended.outcome = OUTCOME_PREVIEW;
  if (since_ns > OUTSIDE_FUTEX && since_ns != thread->previewed_ns &&
      ended.now - since_ns > LONG_WAIT_NS && budget_debt_ns(ended.now) < BURST_NS / 2) {
    thread->previewed_ns = since_ns;
    send_stack(&ended, thread, task, regs, true);
  }
  return 0;
}

// An address space is known by the moment when it was made and by its process.
INLINE __u64 new_address_space(struct task_struct* task) {
  return bpf_ktime_get_ns() << 22 | task->tgid;
}

SEC("tp_btf/sched_process_fork")
int BPF_PROG(contend_fork, struct task_struct* parent, struct task_struct* child) {
  struct thread_state* thread = traced(parent);
  if (!thread) return 0;
  follow(child, OUTSIDE_FUTEX,
         child->tgid == parent->tgid ? thread->address_space : new_address_space(child));
  return 0;
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(contend_exec, struct task_struct* task) {
  struct thread_state* thread = traced(task);
  if (!thread) return 0;
  thread->address_space = new_address_space(task);
  thread->key_address = 0;
  return 0;
}
