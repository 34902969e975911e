// All that differs between the two builds of the programs. The usual one needs Linux 6.1. The one
// for OLD_KERNELS needs 5.8, and reads through probes what newer kernels offer as typed pointers.
//
// They are two objects, because a verifier rejects an instruction that it does not know even in
// code that cannot run.
#pragma once

#include "bpf/kernel.h"

// Where a shared mapping puts an address. `inode` stays 0 for any other mapping.
struct file_position {
  __u64 offset;  // the address, on the way in
  __u64 inode;
  __u32 device;
};

#ifdef OLD_KERNELS
#define FIELD(pointer, field) BPF_CORE_READ(pointer, field)
#define SLEEPABLE_TASK_ITERATOR "iter/task"
#else
#define FIELD(pointer, field) ((pointer)->field)
#define SLEEPABLE_TASK_ITERATOR "iter.s/task"
#endif

static long position_in_area(struct task_struct* task, struct vm_area_struct* area,
                             struct file_position* position) {
  struct file* file = FIELD(area, vm_file);
  if (!(FIELD(area, vm_flags) & VM_MAYSHARE) || !file) return 0;
  position->offset += FIELD(area, vm_pgoff) * PAGE_BYTES - FIELD(area, vm_start);
  position->inode = BPF_CORE_READ(file, f_inode, i_ino);
  position->device = BPF_CORE_READ(file, f_inode, i_sb, s_dev);
  return 0;
}

#ifdef OLD_KERNELS

INLINE struct task_struct* current_task(void) { return (void*)bpf_get_current_task(); }

// The entry code saves the registers at the top of the task's kernel stack.
INLINE struct pt_regs* saved_registers(struct task_struct* task) {
  if (bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_task_pt_regs)) {
    return (struct pt_regs*)bpf_task_pt_regs(task);
  }
  return FIELD(task, stack) + KERNEL_STACK_BYTES - bpf_core_type_size(struct pt_regs);
}

// Another task's memory is out of reach. User space reads it instead.
INLINE bool read_user(void* to, __u32 size, __u64 from, struct task_struct* task, bool remote) {
  return !remote && bpf_probe_read_user(to, size, (void*)from) == 0;
}

INLINE bool can_find_files(void) { return bpf_core_field_exists(struct mm_struct, mm_rb); }

// Walks the tree of mappings without its lock, so it can fail while another thread changes them.
static __noinline __attribute__((unused)) bool find_file(struct task_struct* task,
                                                         struct file_position* position) {
  enum { DEEPEST_TREE = 40 };  // twice the logarithm of a million mappings
  if (!can_find_files()) return false;
  const __u64 address = position->offset;
  struct rb_node* node = BPF_CORE_READ(task, mm, mm_rb.rb_node);
  for (int depth = 0; node && depth < DEEPEST_TREE; ++depth) {
    struct vm_area_struct* area = (void*)node - bpf_core_field_offset(struct vm_area_struct, vm_rb);
    const bool below = address < FIELD(area, vm_start);
    if (!below && address < FIELD(area, vm_end)) return position_in_area(task, area, position) == 0;
    node = below ? FIELD(node, rb_left) : FIELD(node, rb_right);
  }
  return false;
}

#else

INLINE struct task_struct* current_task(void) { return bpf_get_current_task_btf(); }

INLINE struct pt_regs* saved_registers(struct task_struct* task) {
  return (struct pt_regs*)bpf_task_pt_regs(task);
}

// `remote` must be a constant: only a sleepable program may read another task's memory.
INLINE bool read_user(void* to, __u32 size, __u64 from, struct task_struct* task, bool remote) {
  return (remote ? bpf_copy_from_user_task(to, size, (void*)from, task, 0)
                 : bpf_probe_read_user(to, size, (void*)from)) == 0;
}

INLINE bool can_find_files(void) { return true; }

// It fails while another thread changes the mappings.
INLINE bool find_file(struct task_struct* task, struct file_position* position) {
  return bpf_find_vma(task, position->offset, position_in_area, position, 0) == 0;
}

#endif
