// The few kernel types that the tracer reads. CO-RE finds each field by name at load time.
#pragma once

#include <linux/bpf.h>
#include <linux/types.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#define INLINE static __always_inline

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pt_regs {
  unsigned long ax, bx, cx, dx, si, di, bp, sp, r8, r9, r10, r11, r12, r13, r14, r15, ip, orig_ax;
};

struct ns_common {
  unsigned int inum;
};

struct pid_namespace {
  struct ns_common ns;
};

struct upid {
  int nr;
  struct pid_namespace* ns;
};

struct pid {
  unsigned int level;
  struct upid numbers[1];
};

typedef struct {
  unsigned long sig[1];
} sigset_t;

struct sigpending {
  sigset_t signal;
};

struct thread_info {
  __u32 status;
};

struct task_struct {
  struct thread_info thread_info;
  int tgid;
  struct task_struct* group_leader;
  struct pid* thread_pid;
  struct sigpending pending;
  char comm[16];
};

struct super_block {
  __u32 s_dev;
};

struct inode {
  struct super_block* i_sb;
  unsigned long i_ino;
};

struct file {
  struct inode* f_inode;
};

struct vm_area_struct {
  unsigned long vm_start, vm_flags, vm_pgoff;
  struct file* vm_file;
};

struct bpf_iter__task {
  struct task_struct* task;
};

#pragma clang attribute pop

// The kernel's own values, which no header for user space has.
enum {
  ERESTARTSYS = 512,
  ERESTART_RESTARTBLOCK = 516,
  VM_MAYSHARE = 0x80,
  MAX_PID_NS_LEVEL = 32,
  SIGKILL_BIT = 1 << 8,
};

// `remote` must be a constant: only a sleepable program may read another task's memory.
INLINE bool read_user(void* to, __u32 size, __u64 from, struct task_struct* task, bool remote) {
  return (remote ? bpf_copy_from_user_task(to, size, (void*)from, task, 0)
                 : bpf_probe_read_user(to, size, (void*)from)) == 0;
}

INLINE bool is_being_killed(struct task_struct* task) {
  return task->pending.signal.sig[0] & SIGKILL_BIT;
}

// The task's id in the namespace with this inode number, or else in its own namespace.
static __noinline __u32 id_in_namespace(struct task_struct* task, __u32 inode) {
  struct pid* pid = task->thread_pid;
  const __u32 depth = pid->level;
  __u32 id = 0;
  for (__u32 level = 0; level <= MAX_PID_NS_LEVEL && level <= depth; ++level) {
    struct upid* entry = (void*)pid->numbers + level * bpf_core_type_size(struct upid);
    id = BPF_CORE_READ(entry, nr);
    if (BPF_CORE_READ(entry, ns, ns.inum) == inode) break;
  }
  return id;
}
