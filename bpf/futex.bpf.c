// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Counts the futex calls of chosen processes and their descendants, by operation and by word, and
// samples their stacks. Locks on files, System V semaphores and places to sleep are words too.
#include "bpf/lock_hooks.h"
#include "bpf/looks.h"
#ifndef OLD_KERNELS
#include "bpf/sleeps.h"
#endif

char LICENSE[] SEC("license") = "Dual MIT/GPL";

// This and the next may run on every system call of the machine, so the number is tested first.
INLINE int enter_call(struct pt_regs* regs, long number) {
  if (may_lock_or_release(number)) {
    enter_lock_call(regs, number);
    return 0;
  }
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
  thread->delay_before_ns = run_delay(task);
  thread->since_ns = now;
  return 0;
}

INLINE int exit_call(struct pt_regs* regs, long result) {
  long number = own_syscall_number(regs);
  if (is_lock_number(number)) {
    exit_lock_call(regs, number, result);
    return 0;
  }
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
  if (has_slept(ended.outcome)) ended.ready_ns = run_delay(task) - thread->delay_before_ns;
  end_call(&ended, thread, task, regs, STACK_OF_CURRENT);
  return 0;
}

// User space loads one of three pairs. This one hooks every system call.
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

// This one leaves system calls alone, and sees only those that sleep or that wake a sleeper. Old
// kernels cannot grow a table while the scheduler holds its locks.
SEC("tp_btf/sched_switch")
int BPF_PROG(contend_switch, bool preempted, struct task_struct* leaving, struct task_struct* next,
             unsigned int state) {
  leave_cpu(leaving, !preempted && (state & TASK_INTERRUPTIBLE));
  return_to_cpu(next);
  return 0;
}

SEC("tp_btf/sched_waking")
int BPF_PROG(contend_waking, struct task_struct* sleeper) {
  wake(current_task(), sleeper);
  return 0;
}

// With that pair, run once after contend_adopt.
SEC(SLEEPABLE_TASK_ITERATOR)
int contend_asleep(struct bpf_iter__task* context) {
  struct task_struct* task = context->task;
  if (task) meet_sleeper(task);
  return 0;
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
  struct tracer_window* span = ONLY_ENTRY(window);
  if (!thread || !span) return 0;
  if (span->closed) count_runnable_time(thread, task);
  struct pt_regs* regs = saved_registers(task);
  long number = syscall_number(regs);
  if (number == NR_RESTART_SYSCALL) number = thread->to_resume;
  struct ended_call ended = {.outcome = OUTCOME_OPEN};
  if (is_32_bit_call(task) || !has_not_returned(regs) ||
      !read_wait(&ended.call, number, regs, task, true)) {
    return 0;
  }
  if (span->closed) {
    end_call(&ended, thread, task, regs, STACK_OF_OTHER);
    return 0;
  }
  const __u64 since_ns = thread->since_ns;
  ended.now = bpf_ktime_get_ns();
  ended.outcome = OUTCOME_PREVIEW;
  if (since_ns > OUTSIDE_FUTEX && since_ns != thread->previewed_ns &&
      ended.now - since_ns > LONG_WAIT_NS && budget_debt_ns(ended.now) < BURST_NS / 2) {
    thread->previewed_ns = since_ns;
    send_stack(&ended, &thread->key, task, regs, STACK_OF_OTHER);
  }
  return 0;
}

SEC(SLEEPABLE_TASK_ITERATOR)
int contend_look(struct bpf_iter__task* context) {
  struct task_struct* task = context->task;
  if (task) look_at(task);
  return 0;
}

SEC("tp_btf/sched_process_fork")
int BPF_PROG(contend_fork, struct task_struct* parent, struct task_struct* child) {
  forget(child);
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
  forget(task);
  discard_stack(task);
  return 0;
}
