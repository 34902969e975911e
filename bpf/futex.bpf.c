// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Counts the futex calls of chosen processes and their descendants, by operation and by word, and
// samples their stacks.
#include "bpf/blame.h"
#include "bpf/budget.h"
#include "bpf/calls.h"
#include "bpf/stacks.h"
#include "bpf/words.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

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
    ended->weight_ns = stack_weight(ended->wait_ns, word->tally.wait_ns, word->random,
                                    !word->has_waiter_stack, ended->now);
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
    ended->weight_ns = stack_weight(thread->blame_ns, word->tally.wait_ns, thread->random,
                                    !word->has_release_stack, ended->now);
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
  __u64 since_ns = thread->since_ns;
  if (!span || !total || since_ns == OUTSIDE_FUTEX) return;
  // The thread and the end of the trace may both come for one wait. The first takes it.
  if (span->closed && !forget(task)) return;
  thread->since_ns = OUTSIDE_FUTEX;
  struct futex_tally* tally = &total->tallies[BOUNDED(op, OP_COUNT)];
  if (since_ns == NOT_SEEN_YET) {
    if (!has_slept(outcome)) return;
    since_ns = span->opened_ns;
  }
  // A wait that never slept leaves the queue at the time it joined, so nobody is blamed for it.
  ended->now = since_ns;
  if (has_slept(outcome)) {
    ended->now = bpf_ktime_get_ns();
    ended->wait_ns = ended->now - since_ns;
    atomic_add(&tally->wait_ns, ended->wait_ns);
  }
  count(&tally->outcomes[BOUNDED(outcome, OUTCOME_COUNT)]);
  if (!config.trace_words) return;

  struct word_state* word =
      is_wait(op) ? end_wait(ended, thread, task) : end_release(ended, thread);
  if (word) count(&word->tally.outcomes[BOUNDED(outcome, OUTCOME_COUNT)]);
  if (ended->weight_ns > 0 && send_stack(ended, thread, task, regs, remote) && word) {
    *(is_wait(op) ? &word->has_waiter_stack : &word->has_release_stack) = true;
  }
}

INLINE void begin_on_word(struct thread_state* thread, struct task_struct* task,
                          const struct call_shape* call, __u64 now) {
  struct word_state* word;
  if (is_wait(call->op)) {
    word = waited_word(thread, task, call);
    if (!word) return;
    join_queue(word, now);
    // A wait and the release that ends it share one random number, so that their stacks come in
    // pairs.
    word->random = draw_random();
  } else {
    set_key(thread, task, call);
    word = bpf_map_lookup_elem(&words, &thread->key);
    if (!word) return;
    thread->random = word->random;
    thread->nobody_waits = waiters_in(word->queue) == 0;
    thread->blame_ns = call->op == FUTEX_TRYLOCK_PI ? 0 : take_blame(word, now);
  }
  thread->on_word = true;
}

// This and the next may run on every system call of the machine, so the number is tested first.
INLINE int enter_call(struct pt_regs* regs, long number) {
  const bool resumed = number == NR_RESTART_SYSCALL;
  if (!is_futex_number(number) && !resumed && !is_32_bit_futex(number)) return 0;
  struct task_struct* task = current_task();
  struct thread_state* thread = traced_caller(task);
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
  if (!resumed) count(&total->calls[BOUNDED(call.op, OP_COUNT)]);
  const __u64 now = bpf_ktime_get_ns();
  if (config.trace_words) begin_on_word(thread, task, &call, now);
  thread->since_ns = now;
  return 0;
}

INLINE int exit_call(struct pt_regs* regs, long result) {
  long number = own_syscall_number(regs);
  if (!is_futex_number(number) && number != NR_RESTART_SYSCALL) return 0;
  struct task_struct* task = current_task();
  struct thread_state* thread = traced_caller(task);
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

// User space loads one of two pairs. This one hooks every system call.
SEC("tp_btf/sys_enter")
int BPF_PROG(contend_enter, struct pt_regs* regs, long number) { return enter_call(regs, number); }

SEC("tp_btf/sys_exit")
int BPF_PROG(contend_exit, struct pt_regs* regs, long result) { return exit_call(regs, result); }

#ifndef OLD_KERNELS
// This one goes on tracepoints from tracefs, which can single out the futex calls. Old kernels warn
// when this kind of program uses a table that grows.
SEC("tracepoint")
int contend_entry_event(void* context) {
  struct pt_regs* regs = saved_registers(current_task());
  return enter_call(regs, syscall_number(regs));
}

SEC("tracepoint")
int contend_exit_event(void* context) {
  struct pt_regs* regs = saved_registers(current_task());
  return exit_call(regs, syscall_result(regs));
}
#endif

// The futex calls' tracepoints never fire for a 32-bit program, so one is taken to have made some
// call.
INLINE void note_if_32_bit(struct task_struct* task) {
  struct futex_totals* total = ONLY_ENTRY(totals);
  if (total && runs_32_bit_code(saved_registers(task))) count(&total->missed);
}

// Run once, at the start: marks every thread of the wanted processes, even those that sleep.
SEC("iter/task")
int contend_adopt(struct bpf_iter__task* context) {
  struct task_struct* task = context->task;
  struct tracer_window* span = ONLY_ENTRY(window);
  if (!task || !span) return 0;
  span->finds_files = can_find_files();
  if (is_wanted(task) && !traced(task)) follow(task, NOT_SEEN_YET, process_id(task));
  if (state_of(task)) note_if_32_bit(task);
  return 0;
}

// Once the window has closed this ends the open waits, even those that began before the trace did.
// Until then it sends a preview of each long wait.
SEC(SLEEPABLE_TASK_ITERATOR)
int contend_open(struct bpf_iter__task* context) {
  struct task_struct* task = context->task;
  if (!task) return 0;
  struct thread_state* thread = state_of(task);
  if (!thread || is_32_bit_call(task)) return 0;
  struct pt_regs* regs = saved_registers(task);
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

SEC("tp_btf/sched_process_fork")
int BPF_PROG(contend_fork, struct task_struct* parent, struct task_struct* child) {
  if (state_of(child)) forget(child);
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
  note_if_32_bit(task);
  return 0;
}

SEC("tp_btf/sched_process_exit")
int BPF_PROG(contend_end, struct task_struct* task) {
  if (state_of(task)) forget(task);
  return 0;
}
