// Reads the arguments and the result of each futex system call into one form.
#pragma once

#include <linux/futex.h>

#include "bpf/lock_calls.h"

INLINE bool is_futex_number(long number) {
  return number == NR_FUTEX || number == NR_FUTEX_WAITV ||
         (number >= NR_FUTEX_WAKE && number <= NR_FUTEX_REQUEUE);
}

INLINE bool is_exit_number(long number) { return number == NR_EXIT || number == NR_EXIT_GROUP; }

INLINE bool is_wait(__u32 op) {
  const __u32 waits = 1 << FUTEX_WAIT | 1 << FUTEX_WAIT_BITSET | 1 << FUTEX_LOCK_PI |
                      1 << FUTEX_LOCK_PI2 | 1 << FUTEX_WAIT_REQUEUE_PI | 1 << OP_WAITV |
                      1 << OP_WAIT2 | 1 << OP_FLOCK | 1 << OP_FCNTL | 1 << OP_SEMOP;
  return waits >> op & 1;
}

// The calls that take a vector of words are described by the word at `index`.
INLINE void read_call(struct call_shape* call, long number, struct pt_regs* regs, __u64 index,
                      struct task_struct* task, bool remote) {
  __u32 flags;
  call->address = first_argument(regs);
  call->ip = instruction_pointer(regs);
  call->sp = stack_pointer(regs);
  if (number == NR_FUTEX) {
    flags = second_argument(regs);
    const __u32 op = flags & FUTEX_CMD_MASK;
    call->op = op <= FUTEX_LOCK_PI2 ? op : OP_UNKNOWN;
    call->expected = third_argument(regs);
  } else if (number == NR_FUTEX_WAKE || number == NR_FUTEX_WAIT) {
    flags = fourth_argument(regs);
    call->op = number == NR_FUTEX_WAKE ? OP_WAKE2 : OP_WAIT2;
    call->expected = second_argument(regs);
  } else {
    struct futex_waitv entry = {};
    read_user(&entry, sizeof(entry), call->address + index * sizeof(entry), task, remote);
    flags = entry.flags;
    call->op = number == NR_FUTEX_WAITV ? OP_WAITV : OP_REQUEUE2;
    call->address = entry.uaddr;
    call->expected = entry.val;
  }
  call->is_private = flags & FUTEX_PRIVATE_FLAG;
}

// False unless the call is one that the tracer follows, and may sleep.
INLINE bool read_wait(struct call_shape* call, long number, struct pt_regs* regs,
                      struct task_struct* task, bool remote) {
  if (is_futex_number(number)) {
    read_call(call, number, regs, 0, task, remote);
  } else if (!config.trace_words || !is_lock_number(number) ||
             !read_lock_call(call, number, regs, task, remote)) {
    return false;
  }
  return is_wait(call->op);
}

// The address of a wait's time limit, or 0.
INLINE __u64 time_limit_of(long number, struct pt_regs* regs) {
  // Both are read, because the verifier refuses a load whose offset depends on the path.
  __u64 fourth = fourth_argument(regs), fifth = fifth_argument(regs);
  asm volatile("" : "+r"(fourth), "+r"(fifth));
  if (is_lock_number(number) && number != NR_SEMTIMEDOP) return 0;
  return number == NR_FUTEX_WAIT ? fifth : fourth;
}

INLINE enum futex_outcome outcome_of(__u32 op, long result, struct task_struct* task) {
  if (op == FUTEX_TRYLOCK_PI) {
    return result == 0 || result == -EAGAIN ? OUTCOME_NEVER_SLEPT : OUTCOME_FAILED;
  }
  if (!is_wait(op)) {
    if (result < 0) return OUTCOME_FAILED;
    // UNLOCK_PI does not say whom it woke, but it is called only when the word shows waiters.
    return result > 0 || op == FUTEX_UNLOCK_PI ? OUTCOME_WOKE : OUTCOME_WOKE_NOBODY;
  }
  if (result >= 0) return OUTCOME_WOKEN;
  if (result == -EAGAIN) return OUTCOME_NEVER_SLEPT;
  if (result == -ETIMEDOUT) return OUTCOME_TIMED_OUT;
  if (result == -EINTR || (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK)) {
    return is_being_killed(task) ? OUTCOME_OPEN : OUTCOME_INTERRUPTED;
  }
  return OUTCOME_FAILED;
}

// The result of a call for a file or a semaphore does not say whether it slept.
INLINE enum futex_outcome outcome_of_lock_call(long result, bool slept, struct task_struct* task) {
  if (!slept) return result == 0 || result == -EAGAIN ? OUTCOME_NEVER_SLEPT : OUTCOME_FAILED;
  if (result == 0) return OUTCOME_WOKEN;
  if (result == -EAGAIN) return OUTCOME_TIMED_OUT;
  return is_being_killed(task) ? OUTCOME_OPEN : OUTCOME_INTERRUPTED;
}

INLINE bool has_slept(enum futex_outcome outcome) { return outcome <= OUTCOME_OPEN; }
