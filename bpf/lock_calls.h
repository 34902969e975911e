// Reads the calls that lock a file or use a System V semaphore, and finds what they act on.
//
// A file is one lock, whichever of its bytes are asked for.
#pragma once

#include "bpf/threads.h"
#include "bpf/x86_64.h"

// From <fcntl.h> and <sys/sem.h>, which do not compile for eBPF.
enum {
  LOCK_NB = 4,
  LOCK_UN = 8,
  F_SETLK = 6,
  F_SETLKW = 7,
  F_OFD_SETLK = 37,
  F_OFD_SETLKW = 38,
  F_UNLCK = 2,
  SEM_UNDO = 0x1000,
};

struct semaphore_operation {
  __u16 number;
  __s16 change;
  __u16 flags;
};

INLINE bool is_semaphore_number(long number) {
  return number == NR_SEMOP || number == NR_SEMTIMEDOP;
}

INLINE bool is_lock_number(long number) {
  return number == NR_FLOCK || number == NR_FCNTL || is_semaphore_number(number);
}

INLINE bool is_futex_op(__u32 op) { return op < FUTEX_OP_COUNT; }

// False for a call that can neither wait nor release. Of several operations on semaphores, the
// first speaks for all. What cannot be read stays 0, and so passes for a wait.
INLINE bool read_lock_call(struct call_shape* call, long number, struct pt_regs* regs,
                           struct task_struct* task, bool remote) {
  call->address = (__u32)first_argument(regs);
  call->ip = instruction_pointer(regs);
  call->sp = stack_pointer(regs);
  const __u64 second = second_argument(regs);
  const __u32 command = second;
  if (number == NR_CLOSE || (number == NR_FLOCK && (command & LOCK_UN))) {
    call->op = OP_FILE_RELEASE;
    return true;
  }
  if (number == NR_FLOCK) {
    call->op = OP_FLOCK;
    return !(command & LOCK_NB);
  }
  if (number == NR_FCNTL) {
    const bool blocks = command == F_SETLKW || command == F_OFD_SETLKW;
    if (!blocks && command != F_SETLK && command != F_OFD_SETLK) return false;
    __s16 type = 0;
    read_user(&type, sizeof(type), third_argument(regs), task, remote);
    call->op = type == F_UNLCK ? OP_FILE_RELEASE : OP_FCNTL;
    return blocks || type == F_UNLCK;
  }
  struct semaphore_operation first = {};
  read_user(&first, sizeof(first), second, task, remote);
  call->op = first.change > 0 ? OP_SEMAPHORE_RELEASE : OP_SEMOP;
  call->expected = first.number | (first.change == 0 ? WAITS_FOR_ZERO : 0) |
                   (first.flags & SEM_UNDO ? UNDONE_AT_EXIT : 0);
  return true;
}

// Null for a descriptor that is not open.
static __noinline struct file* open_file(struct task_struct* task, __u32 descriptor) {
  struct fdtable* table = BPF_CORE_READ(task, files, fdt);
  struct file* file = 0;
  if (descriptor < BPF_CORE_READ(table, max_fds))
    bpf_probe_read_kernel(&file, sizeof(file), BPF_CORE_READ(table, fd) + descriptor);
  return file;
}

INLINE bool has_semaphores(void) { return bpf_core_field_exists(struct ipc_namespace, ids); }

// The offsets are beyond those of any mapping.
INLINE void set_lock_key(struct word_key* key, struct task_struct* task,
                         const struct call_shape* call) {
  key->shared = true;
  if (call->op <= OP_FILE_RELEASE) {
    struct file* file = open_file(task, call->address);
    struct inode* inode = BPF_CORE_READ(file, f_inode);
    key->object = BPF_CORE_READ(inode, i_ino);
    key->device = BPF_CORE_READ(inode, i_sb, s_dev);
    // A new file often gets the inode number of one that was just deleted.
    key->offset = 2ULL << 62 | BPF_CORE_READ(inode, i_generation);
  } else if (has_semaphores()) {
    key->object = (__u64)BPF_CORE_READ(task, nsproxy, ipc_ns, ns.inum) << 32 | call->address;
    key->device = 0;
    key->offset = 3ULL << 62 | (call->expected & SEMAPHORE_NUMBER);
  }
}

// What semget was given for this set, or 0. The sets are in a tree, by the low bits of their ids.
// It is not static for the same reason as id_at_address().
__noinline __u32 semaphore_key(__u64 ipc_namespace, int id) {
  enum { INDEX_MASK = 0x7fff, DEEPEST_TREE = 3, SLOTS = 64, NODE_TAG = 2, TAG_MASK = 3 };
  if (!has_semaphores()) return 0;
  struct ipc_namespace* sets = (struct ipc_namespace*)ipc_namespace;
  void* entry = BPF_CORE_READ(sets, ids[0].ipcs_idr.idr_rt.xa_head);
  for (int depth = 0; depth < DEEPEST_TREE && ((__u64)entry & TAG_MASK) == NODE_TAG; ++depth) {
    struct xa_node* node = entry - NODE_TAG;
    const __u32 slot = ((__u32)(id & INDEX_MASK) >> BPF_CORE_READ(node, shift)) % SLOTS;
    bpf_probe_read_kernel(&entry, sizeof(entry), (void*)node->slots + slot * sizeof(entry));
  }
  struct kern_ipc_perm* set = entry;
  return BPF_CORE_READ(set, id) == id ? BPF_CORE_READ(set, key) : 0;
}

INLINE void name_lock(struct stack_record* record, const struct call_shape* call,
                      struct task_struct* task) {
  record->file_name[0] = 0;
  record->semaphore_key = 0;
  if (call->op == OP_SEMOP)
    record->semaphore_key =
        semaphore_key((__u64)BPF_CORE_READ(task, nsproxy, ipc_ns), call->address);
  if (call->op != OP_FLOCK && call->op != OP_FCNTL) return;
  struct file* file = open_file(task, call->address);
  bpf_probe_read_kernel_str(record->file_name, sizeof(record->file_name),
                            BPF_CORE_READ(file, f_path.dentry, d_name.name));
}
