// Follows file locks and System V semaphores through their system calls.
#pragma once

#include "bpf/accounts.h"

// Closing a file releases its locks. Until one has been asked for, that is of no interest.
bool has_seen_file_locks;

INLINE bool may_lock_or_release(long number) {
  return is_lock_number(number) || (number == NR_CLOSE && has_seen_file_locks);
}

// The result of a release says nothing, so it is counted at once.
INLINE void count_release(struct ended_call* ended, struct thread_state* thread,
                          struct task_struct* task, struct pt_regs* regs, long number) {
  const __u64 now = bpf_ktime_get_ns();
  begin_release(thread, task, ended->call.op, now);
  if (!thread->on_word || (thread->nobody_waits && number == NR_CLOSE)) return;
  ended->outcome = thread->nobody_waits ? OUTCOME_WOKE_NOBODY : OUTCOME_WOKE;
  thread->since_ns = now;
  end_call(ended, thread, task, regs, STACK_OF_CURRENT);
}

INLINE void enter_lock_call(struct pt_regs* regs, long number) {
  if (!config.trace_words) return;
  struct task_struct* task = current_task();
  struct thread_state* thread = traced_caller(task);
  struct tracer_window* span = ONLY_ENTRY(window);
  if (!thread || !span || is_32_bit_call(task)) return;
  thread->since_ns = OUTSIDE_FUTEX;
  struct ended_call ended = {};
  struct call_shape* call = &ended.call;
  if (span->closed || !read_lock_call(call, number, regs, task, false)) return;
  set_key(thread, task, call);
  struct word_state* word = is_wait(call->op) ? word_at(&thread->key, task, call) : 0;
  if (word && call->op != OP_SEMOP) {
    has_seen_file_locks = true;
  } else if (word && (call->expected & WAITS_FOR_ZERO)) {
    word->free_at_zero = true;
  } else if (word && word->free_at_zero) {
    call->op = OP_SEMAPHORE_RELEASE;
  }
  if (!is_wait(call->op)) {
    count_release(&ended, thread, task, regs, number);
    return;
  }
  const __u64 now = bpf_ktime_get_ns();
  begin_wait(thread, word, now);
  thread->sleeps_before = FIELD(task, nvcsw);
  thread->delay_before_ns = run_delay(task);
  thread->since_ns = now;
}

INLINE void exit_lock_call(struct pt_regs* regs, long number, long result) {
  struct task_struct* task = current_task();
  struct thread_state* thread = state_of(task);
  if (!thread || thread->since_ns == OUTSIDE_FUTEX || is_32_bit_call(task)) return;
  struct ended_call ended = {};
  if (!config.trace_words || !read_lock_call(&ended.call, number, regs, task, false) ||
      !is_wait(ended.call.op)) {
    return;
  }
  ended.outcome = outcome_of_lock_call(result, FIELD(task, nvcsw) != thread->sleeps_before, task);
  ended.ready_ns = run_delay(task) - thread->delay_before_ns;
  end_call(&ended, thread, task, regs, STACK_OF_CURRENT);
}
