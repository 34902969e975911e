// Finds the state of a futex word, and adds waits to it.
#pragma once

#include "bpf/maps.h"

static long key_by_file(struct task_struct* task, struct vm_area_struct* area,
                        struct word_key* key) {
  if (!(area->vm_flags & VM_MAYSHARE) || !area->vm_file) return 0;
  key->offset += area->vm_pgoff * STACK_PAGE_BYTES - area->vm_start;
  key->object = area->vm_file->f_inode->i_ino;
  key->device = area->vm_file->f_inode->i_sb->s_dev;
  key->shared = 1;
  return 0;
}

INLINE void set_key(struct thread_state* thread, struct task_struct* task,
                    const struct call_shape* call) {
  struct word_key key = {.object = thread->address_space, .offset = call->address};
  // The lookup fails while another thread changes the mappings. The last answer then stands.
  if (!call->is_private && bpf_find_vma(task, key.offset, key_by_file, &key, 0) != 0 &&
      thread->key_address == call->address) {
    return;
  }
  thread->key = key;
  thread->key_address = call->address;
}

// Null when the table is full. The totals still have those calls.
INLINE struct word_state* waited_word(struct thread_state* thread, struct task_struct* task,
                                      const struct call_shape* call) {
  set_key(thread, task, call);
  struct word_state* word = bpf_map_lookup_elem(&words, &thread->key);
  if (word) return word;
  const bool added = bpf_map_update_elem(&words, &thread->key, &blank_word, BPF_NOEXIST) == 0;
  word = bpf_map_lookup_elem(&words, &thread->key);
  if (word && added) {
    word->first = *call;
    word->pid = id_in_namespace(task->group_leader, config.pid_namespace);
  }
  return word;
}

INLINE __u32 histogram_bucket(__u64 ns) {
  const __u64 units = ns >> HISTOGRAM_UNIT_SHIFT;
  __u64 rest = units >> HISTOGRAM_STEP_BITS;
  __u64 octave = 0;
  // A base-2 logarithm without branches, which would multiply the verifier's work.
#pragma unroll
  for (int bits = 32; bits > 0; bits /= 2) {
    __u64 high = -(rest >> bits);
    asm volatile("" : "+r"(high));
    const __u64 shift = (high >> 63) * bits;
    rest >>= shift;
    octave += shift;
  }
  const __u64 bucket = (octave << HISTOGRAM_STEP_BITS) + (units >> octave);
  return bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1;
}

INLINE void add_wait(struct word_state* word, __u64 wait_ns) {
  __sync_fetch_and_add(&word->tally.wait_ns, wait_ns);
  __sync_fetch_and_add(&word->histogram[histogram_bucket(wait_ns)], 1);
  for (int tries = 0; tries < 3; ++tries) {
    const __u64 longest = word->max_ns;
    if (wait_ns <= longest) break;
    __sync_val_compare_and_swap(&word->max_ns, longest, wait_ns);
  }
}
