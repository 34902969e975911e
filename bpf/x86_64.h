// Everything in the tracer that depends on the instruction set.
#pragma once

#include <asm/errno.h>

#include "bpf/features.h"

enum {
  NR_CLOSE = 3,
  NR_EXIT = 60,
  NR_SEMOP = 65,
  NR_FCNTL = 72,
  NR_FLOCK = 73,
  NR_FUTEX = 202,
  NR_RESTART_SYSCALL = 219,
  NR_SEMTIMEDOP = 220,
  NR_EXIT_GROUP = 231,
  NR_FUTEX_WAITV = 449,
  NR_FUTEX_WAKE = 454,
  NR_FUTEX_WAIT = 455,
  NR_FUTEX_REQUEUE = 456,
  NR_IA32_FUTEX = 240,
  NR_IA32_FUTEX_TIME64 = 422,
  TS_COMPAT = 2,
  USER32_CS = 0x23,
};

INLINE bool is_32_bit_call(struct task_struct* task) {
  return FIELD(task, thread_info.status) & TS_COMPAT;
}

INLINE bool runs_32_bit_code(struct pt_regs* regs) {
  return (__u16)BPF_CORE_READ_BITFIELD_PROBED(regs, cs) == USER32_CS;
}

INLINE bool is_32_bit_futex(long number) {
  return number == NR_IA32_FUTEX || number == NR_IA32_FUTEX_TIME64;
}

// On x86-64 the number and the arguments are still there when the call returns.
INLINE long syscall_number(struct pt_regs* regs) { return FIELD(regs, orig_ax); }
// For a tracepoint's registers, which every kernel can load directly.
INLINE long own_syscall_number(struct pt_regs* regs) { return regs->orig_ax; }
INLINE long syscall_result(struct pt_regs* regs) { return FIELD(regs, ax); }
INLINE __u64 first_argument(struct pt_regs* regs) { return FIELD(regs, di); }
INLINE __u64 second_argument(struct pt_regs* regs) { return FIELD(regs, si); }
INLINE __u64 third_argument(struct pt_regs* regs) { return FIELD(regs, dx); }
INLINE __u64 fourth_argument(struct pt_regs* regs) { return FIELD(regs, r10); }
INLINE __u64 fifth_argument(struct pt_regs* regs) { return FIELD(regs, r8); }
INLINE __u64 instruction_pointer(struct pt_regs* regs) { return FIELD(regs, ip); }
INLINE __u64 stack_pointer(struct pt_regs* regs) { return FIELD(regs, sp); }

// The entry code presets the result.
INLINE bool has_not_returned(struct pt_regs* regs) { return syscall_result(regs) == -ENOSYS; }

INLINE void copy_registers(__u64* by_dwarf_number, struct pt_regs* regs) {
#define NEXT(name) *by_dwarf_number++ = FIELD(regs, name)
  NEXT(ax), NEXT(dx), NEXT(cx), NEXT(bx), NEXT(si), NEXT(di), NEXT(bp), NEXT(sp), NEXT(r8);
  NEXT(r9), NEXT(r10), NEXT(r11), NEXT(r12), NEXT(r13), NEXT(r14), NEXT(r15), NEXT(ip);
#undef NEXT
}
