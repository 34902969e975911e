// What user space asks to follow: some processes with their descendants, or else a cgroup.
#pragma once

#include "bpf/features.h"
#include "bpf/records.h"

const volatile struct tracer_config config;

// The ids of the processes that user space asks for, as a set.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, THREAD_LIMIT);
  __type(key, __u32);
  __type(value, __u8);
} wanted SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_CGROUP_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u32);
} cgroup SEC(".maps");

// Contend's own process, which may be in the cgroup too. 0 until the wanted have been adopted.
__u32 observer;

INLINE __u32 current_process(void) { return bpf_get_current_pid_tgid() >> 32; }

INLINE bool runs_in_cgroup(void) {
  return observer != 0 && current_process() != observer &&
         bpf_current_task_under_cgroup(&cgroup, 0) == 1;
}

// A function that is not static is verified once, and not on every path that leads to it. Its
// arguments must be plain numbers.
__noinline __u32 id_at_address(__u64 address, __u32 inode) {
  struct pid* pid = (struct pid*)address;
  const __u32 depth = BPF_CORE_READ(pid, level);
  __u32 id = 0;
  for (__u32 level = 0; level <= MAX_PID_NS_LEVEL && level <= depth; ++level) {
    struct upid* entry = (void*)pid->numbers + level * bpf_core_type_size(struct upid);
    id = BPF_CORE_READ(entry, nr);
    if (BPF_CORE_READ(entry, ns, ns.inum) == inode) break;
  }
  return id;
}

// The task's id in the namespace with this inode number, or else in its own namespace.
INLINE __u32 id_in_namespace(struct task_struct* task, __u32 inode) {
  return id_at_address((__u64)BPF_CORE_READ(task, thread_pid), inode);
}

// As Contend itself sees it.
INLINE __u32 process_id(struct task_struct* task) {
  return id_in_namespace(FIELD(task, group_leader), config.pid_namespace);
}

// For an iterator, which runs in Contend's own process.
INLINE bool is_wanted(struct task_struct* task) {
  const __u32 pid = process_id(task);
  observer = current_process();
  return bpf_map_lookup_elem(&wanted, &pid) != 0;
}
