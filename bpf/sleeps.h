// Follows waits through the scheduler. While any system call's tracepoint is on, Linux takes
// a slower path through every call on the machine; these hooks cost a server less.
//
// A task's saved registers say which system call it is in. They are tested first, because the hooks
// run at every switch and wake-up of the machine.
#pragma once

#include "bpf/accounts.h"

// A wake-up can come while its sleeper is still on the way to the switch that begins the wait.
enum { LONGEST_WAY_TO_SLEEP_NS = 50 * 1000 };

INLINE bool may_be_waiting(struct pt_regs* regs) {
  const long number = syscall_number(regs);
  return (is_futex_number(number) || number == NR_RESTART_SYSCALL || is_lock_number(number)) &&
         has_not_returned(regs);
}

// restart_syscall keeps the arguments of the call that it continues.
INLINE long current_number(const struct thread_state* thread, struct pt_regs* regs) {
  const long number = syscall_number(regs);
  const bool resumed = number == NR_RESTART_SYSCALL && first_argument(regs) == thread->key_address;
  return resumed ? thread->to_resume : number;
}

INLINE bool read_current_wait(struct call_shape* call, const struct thread_state* thread,
                              struct task_struct* task, struct pt_regs* regs, bool remote) {
  return !is_32_bit_call(task) && read_wait(call, current_number(thread, regs), regs, task, remote);
}

INLINE void leave_cpu(struct task_struct* task, bool sleeps) {
  struct pt_regs* regs = saved_registers(task);
  if (!may_be_waiting(regs)) return;
  struct thread_state* thread = traced_caller(task);
  struct tracer_window* span = ONLY_ENTRY(window);
  if (!thread || !span) return;
  thread->on_word = false;
  thread->since_ns = OUTSIDE_FUTEX;
  struct call_shape call = {};
  if (!sleeps || span->closed || !read_current_wait(&call, thread, task, regs, false)) return;
  const __u64 now = bpf_ktime_get_ns();
  begin_wait(thread, waited_word(thread, task, &call), now);
  thread->since_ns = now;
  keep_stack(&call, task, regs, false);
}

INLINE bool was_released(const struct thread_state* thread) {
  return thread->woken_ns != 0 && thread->woken_ns + LONGEST_WAY_TO_SLEEP_NS > thread->since_ns;
}

// The call's result is not there yet, so this infers it.
INLINE enum futex_outcome likely_outcome(const struct thread_state* thread,
                                         struct task_struct* task, bool has_time_limit) {
  if (was_released(thread)) return OUTCOME_WOKEN;
  if (is_being_killed(task)) return OUTCOME_OPEN;
  if (has_signal_pending(task)) return OUTCOME_INTERRUPTED;
  return has_time_limit ? OUTCOME_TIMED_OUT : OUTCOME_WOKEN;
}

INLINE void return_to_cpu(struct task_struct* task) {
  struct pt_regs* regs = saved_registers(task);
  if (!may_be_waiting(regs)) return;
  struct thread_state* thread = state_of(task);
  if (!thread || thread->since_ns == OUTSIDE_FUTEX || is_32_bit_call(task)) return;
  struct ended_call ended = {};
  const long number = current_number(thread, regs);
  // The arguments of these lie in the task's memory, and this CPU still has that of another.
  if (number == NR_FUTEX_WAITV || is_lock_number(number)) {
    const struct stack_record* kept = kept_stack(task);
    if (!kept) return;
    ended.call = kept->call;
  } else if (is_futex_number(number)) {
    read_call(&ended.call, number, regs, 0, task, false);
  } else {
    return;
  }
  if (!is_wait(ended.call.op)) return;
  ended.outcome = likely_outcome(thread, task, time_limit_of(number, regs) != 0);
  if (was_released(thread)) ended.ready_ns = bpf_ktime_get_ns() - thread->woken_ns;
  thread->woken_ns = 0;
  thread->to_resume = ended.outcome == OUTCOME_WOKEN ? 0 : number;
  end_call(&ended, thread, task, regs, STACK_KEPT);
}

// False if the waker's call is no release of the kind that the sleeper waits for.
INLINE bool read_release(struct call_shape* call, long number, long awaited, struct pt_regs* regs,
                         struct task_struct* waker) {
  if (is_futex_number(number)) {
    read_call(call, number, regs, 0, waker, false);
    return !is_lock_number(awaited) && !is_wait(call->op);
  }
  if (!is_lock_number(awaited) || is_semaphore_number(number) != is_semaphore_number(awaited) ||
      !read_lock_call(call, number, regs, waker, false)) {
    return false;
  }
  // A semaphore can be released by lowering it, too.
  if (call->op == OP_SEMOP) call->op = OP_SEMAPHORE_RELEASE;
  return !is_wait(call->op);
}

// A thread that exits wakes its joiner, and frees its locks. A timer's interrupt can wake a sleeper
// in the midst of any task, but seldom in the midst of these calls.
INLINE void wake(struct task_struct* waker, struct task_struct* sleeper) {
  struct pt_regs* regs = saved_registers(waker);
  const long number = syscall_number(regs);
  const bool exits = is_exit_number(number);
  if (!is_futex_number(number) && !exits && !is_lock_number(number) && number != NR_CLOSE) return;
  struct thread_state* woken = state_of(sleeper);
  struct pt_regs* asleep = saved_registers(sleeper);
  if (!woken || !may_be_waiting(asleep)) return;
  struct ended_call ended = {.outcome = OUTCOME_WOKE};
  if (exits ? is_being_killed(sleeper)
            : !read_release(&ended.call, number, syscall_number(asleep), regs, waker)) {
    return;
  }
  const __u64 now = bpf_ktime_get_ns();
  woken->woken_ns = now;
  struct thread_state* thread = exits ? 0 : traced_caller(waker);
  if (!thread) return;
  if (is_futex_op(ended.call.op)) {
    set_key(thread, waker, &ended.call);
  } else {
    // A descriptor that is being closed no longer leads to its file.
    if (!woken->on_word) return;
    thread->key = woken->key;
    thread->key_address = 0;
  }
  begin_release(thread, waker, ended.call.op, now);
  thread->since_ns = now;
  end_call(&ended, thread, waker, regs, STACK_OF_CURRENT);
}

// A wait that began before the trace did has had no switch at which to keep its stack.
INLINE void meet_sleeper(struct task_struct* task) {
  struct thread_state* thread = state_of(task);
  if (!thread || thread->since_ns != NOT_SEEN_YET) return;
  struct pt_regs* regs = saved_registers(task);
  struct call_shape call = {};
  if (may_be_waiting(regs) && read_current_wait(&call, thread, task, regs, true)) {
    keep_stack(&call, task, regs, true);
  } else {
    __sync_val_compare_and_swap(&thread->since_ns, NOT_SEEN_YET, OUTSIDE_FUTEX);
  }
}
