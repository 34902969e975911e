// Finds the state of a futex word, and adds waits to it.
#pragma once

#include "bpf/lock_calls.h"

INLINE void set_key(struct thread_state* thread, struct task_struct* task,
                    const struct call_shape* call) {
  if (!is_futex_op(call->op)) {
    set_lock_key(&thread->key, task, call);
    thread->key_address = call->address;
    return;
  }
  struct file_position file = {.offset = call->address};
  // When the lookup fails, the last answer stands.
  if (!call->is_private && !find_file(task, &file) && thread->key_address == call->address) return;
  thread->key.shared = file.inode != 0;
  thread->key.object = file.inode != 0 ? file.inode : thread->address_space;
  thread->key.offset = file.offset;
  thread->key.device = file.device;
  thread->key_address = call->address;
}

// Null when the table is full. The totals still have those calls.
INLINE struct word_state* word_at(const struct word_key* key, struct task_struct* task,
                                  const struct call_shape* call) {
  struct word_state* word = bpf_map_lookup_elem(&words, key);
  if (word) return word;
  const bool added = bpf_map_update_elem(&words, key, &blank_word, BPF_NOEXIST) == 0;
  word = bpf_map_lookup_elem(&words, key);
  if (word && added) {
    word->first = *call;
    word->pid = process_id(task);
  }
  return word;
}

INLINE struct word_state* waited_word(struct thread_state* thread, struct task_struct* task,
                                      const struct call_shape* call) {
  set_key(thread, task, call);
  return word_at(&thread->key, task, call);
}

// A thread that has waited for a lock holds it next, and so it is the next to release it.
INLINE void note_waiter(struct word_state* word, struct task_struct* task) {
  word->last_waiter = FIELD(task, pid);
}

INLINE void note_waker(struct word_state* word, struct task_struct* task) {
  if (word->last_waiter != FIELD(task, pid)) return;
  word->last_waiter = 0;
  count_in_32_bits(&word->passed_on);
}

INLINE __u64 histogram_bucket(__u64 ns) {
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
  return BOUNDED((octave << HISTOGRAM_STEP_BITS) + (units >> octave), HISTOGRAM_BUCKETS);
}

INLINE void add_wait(struct word_state* word, __u64 wait_ns, __u64 ready_ns) {
  atomic_add(&word->tally.wait_ns, wait_ns);
  atomic_add(&word->tally.ready_ns, ready_ns);
  count_in_32_bits(&word->histogram[histogram_bucket(wait_ns)]);
  // Of two records set at the same instant, the smaller may win. The histogram has them both.
  if (wait_ns > word->max_ns) word->max_ns = wait_ns;
}
