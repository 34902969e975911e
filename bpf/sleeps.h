// Follows futex waits through the scheduler. While any system call's tracepoint is on, Linux takes
// a slower path through every call on the machine; these hooks cost a server less.
//
// A task's saved registers say which system call it is in. They are tested first, because the hooks
// run at every switch and wake-up of the machine.
#pragma once

#include "bpf/accounts.h"

// A wake-up can come while its sleeper is still on the way to the switch that begins the wait.
enum { LONGEST_WAY_TO_SLEEP_NS = 50 * 1000 };

INLINE bool may_be_in_futex(struct pt_regs* regs) {
  const long number = syscall_number(regs);
  return (is_futex_number(number) || number == NR_RESTART_SYSCALL) && has_not_returned(regs);
}

// The number of the futex call that the task is in, or 0. restart_syscall keeps the arguments of
// the call that it continues.
INLINE long read_current_call(struct call_shape* call, const struct thread_state* thread,
                              struct task_struct* task, struct pt_regs* regs, bool remote) {
  long number = syscall_number(regs);
  if (number == NR_RESTART_SYSCALL && first_argument(regs) == thread->key_address) {
    number = thread->to_resume;
  }
  if (!is_futex_number(number) || is_32_bit_call(task)) return 0;
  read_call(call, number, regs, 0, task, remote);
  return number;
}

INLINE void leave_cpu(struct task_struct* task, bool sleeps) {
  struct pt_regs* regs = saved_registers(task);
  if (!may_be_in_futex(regs)) return;
  struct thread_state* thread = traced_caller(task);
  struct tracer_window* span = ONLY_ENTRY(window);
  if (!thread || !span) return;
  thread->on_word = false;
  thread->since_ns = OUTSIDE_FUTEX;
  struct call_shape call = {};
  if (!sleeps || span->closed) return;
  if (!read_current_call(&call, thread, task, regs, false) || !is_wait(call.op)) return;
  const __u64 now = bpf_ktime_get_ns();
  begin_on_word(thread, task, &call, now);
  thread->since_ns = now;
  keep_stack(&call, task, regs, false);
}

// The call's result is not there yet, so this infers it.
INLINE enum futex_outcome likely_outcome(const struct thread_state* thread,
                                         struct task_struct* task, bool has_time_limit) {
  if (thread->woken_ns != 0 && thread->woken_ns + LONGEST_WAY_TO_SLEEP_NS > thread->since_ns) {
    return OUTCOME_WOKEN;
  }
  if (is_being_killed(task)) return OUTCOME_OPEN;
  if (has_signal_pending(task)) return OUTCOME_INTERRUPTED;
  return has_time_limit ? OUTCOME_TIMED_OUT : OUTCOME_WOKEN;
}

INLINE void return_to_cpu(struct task_struct* task) {
  struct pt_regs* regs = saved_registers(task);
  if (!may_be_in_futex(regs)) return;
  struct thread_state* thread = state_of(task);
  if (!thread || thread->since_ns == OUTSIDE_FUTEX) return;
  struct ended_call ended = {};
  const long number = read_current_call(&ended.call, thread, task, regs, false);
  if (!number || !is_wait(ended.call.op)) return;
  // A vector of words lies in the task's memory, and this CPU still has that of another.
  if (number == NR_FUTEX_WAITV) {
    const struct stack_record* kept = kept_stack(task);
    if (!kept) return;
    ended.call = kept->call;
  }
  ended.outcome = likely_outcome(thread, task, time_limit_of(number, regs) != 0);
  thread->woken_ns = 0;
  thread->to_resume = ended.outcome == OUTCOME_WOKEN ? 0 : number;
  end_call(&ended, thread, task, regs, STACK_KEPT);
}

// A thread that exits wakes its joiner. A timer's interrupt can wake a sleeper in the midst of any
// task, but seldom in the midst of these calls.
INLINE void wake(struct task_struct* waker, struct task_struct* sleeper) {
  struct pt_regs* regs = saved_registers(waker);
  const long number = syscall_number(regs);
  if (!is_futex_number(number) && !is_exit_number(number)) return;
  struct thread_state* woken = state_of(sleeper);
  if (!woken || !may_be_in_futex(saved_registers(sleeper))) return;
  struct ended_call ended = {.outcome = OUTCOME_WOKE};
  if (is_futex_number(number)) {
    read_call(&ended.call, number, regs, 0, waker, false);
    if (is_wait(ended.call.op)) return;
  } else if (is_being_killed(sleeper)) {
    return;
  }
  const __u64 now = bpf_ktime_get_ns();
  woken->woken_ns = now;
  struct thread_state* thread = is_futex_number(number) ? traced_caller(waker) : 0;
  if (!thread) return;
  thread->on_word = false;
  begin_on_word(thread, waker, &ended.call, now);
  thread->since_ns = now;
  end_call(&ended, thread, waker, regs, STACK_OF_CURRENT);
}

// A wait that began before the trace did has had no switch at which to keep its stack.
INLINE void meet_sleeper(struct task_struct* task) {
  struct thread_state* thread = state_of(task);
  if (!thread || thread->since_ns != NOT_SEEN_YET) return;
  struct pt_regs* regs = saved_registers(task);
  struct call_shape call = {};
  if (may_be_in_futex(regs) && read_current_call(&call, thread, task, regs, true) &&
      is_wait(call.op)) {
    keep_stack(&call, task, regs, true);
  } else {
    __sync_val_compare_and_swap(&thread->since_ns, NOT_SEEN_YET, OUTSIDE_FUTEX);
  }
}
