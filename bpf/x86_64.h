// Everything in the tracer that depends on the instruction set.
#pragma once

#include <asm/errno.h>

#include "bpf/kernel.h"

enum {
  NR_FUTEX = 202,
  NR_RESTART_SYSCALL = 219,
  NR_FUTEX_WAITV = 449,
  NR_FUTEX_WAKE = 454,
  NR_FUTEX_WAIT = 455,
  NR_FUTEX_REQUEUE = 456,
  NR_IA32_FUTEX = 240,
  NR_IA32_FUTEX_TIME64 = 422,
  TS_COMPAT = 2,
};

INLINE bool is_32_bit_call(struct task_struct* task) {
  return task->thread_info.status & TS_COMPAT;
}

INLINE bool is_32_bit_futex(long number) {
  return number == NR_IA32_FUTEX || number == NR_IA32_FUTEX_TIME64;
}

// On x86-64 the number and the arguments are still there when the call returns.
INLINE long syscall_number(struct pt_regs* regs) { return regs->orig_ax; }
INLINE __u64 first_argument(struct pt_regs* regs) { return regs->di; }
INLINE __u64 second_argument(struct pt_regs* regs) { return regs->si; }
INLINE __u64 third_argument(struct pt_regs* regs) { return regs->dx; }
INLINE __u64 fourth_argument(struct pt_regs* regs) { return regs->r10; }
INLINE __u64 instruction_pointer(struct pt_regs* regs) { return regs->ip; }
INLINE __u64 stack_pointer(struct pt_regs* regs) { return regs->sp; }

// The entry code presets the result.
INLINE bool has_not_returned(struct pt_regs* regs) { return (long)regs->ax == -ENOSYS; }

INLINE void copy_registers(__u64* by_dwarf_number, struct pt_regs* regs) {
  const __u64 values[] = {regs->ax,  regs->dx,  regs->cx,  regs->bx,  regs->si,  regs->di,
                          regs->bp,  regs->sp,  regs->r8,  regs->r9,  regs->r10, regs->r11,
                          regs->r12, regs->r13, regs->r14, regs->r15, regs->ip};
  __builtin_memcpy(by_dwarf_number, values, sizeof(values));
}
