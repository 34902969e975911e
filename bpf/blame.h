// How much waiting each release of a lock is to blame for.
//
// A release is blamed for all that every waiter has waited since the previous one. Blaming it for
// the whole wait of the thread that it wakes would accuse the short holders queued behind a long
// one.
//
// word_state.queue holds the number of waiters in its low bits, and above them the sum of all the
// times of leaving less all the times of joining. So one atomic add keeps both in step, and one
// load gives the waiting so far. It wraps, and only differences are used.
#pragma once

#include "bpf/kernel.h"
#include "bpf/records.h"

INLINE void join_queue(struct word_state* word, __u64 now) {
  atomic_add(&word->queue, 1 - (now << WAITER_BITS));
}

INLINE void leave_queue(struct word_state* word, __u64 now) {
  atomic_add(&word->queue, (now << WAITER_BITS) - 1);
}

INLINE __u64 waiters_in(__u64 queue) { return queue & ((1 << WAITER_BITS) - 1); }

// Returns the waiting that nobody has been blamed for yet, and marks it as settled. When two race
// here the same waiting is blamed twice, and the next release is then blamed for that much less.
INLINE __u64 take_blame(struct word_state* word, __u64 now) {
  const __u64 queue = *(volatile __u64*)&word->queue;
  const __u64 waited = (queue >> WAITER_BITS) + waiters_in(queue) * now;
  const __s64 fresh = (__s64)((waited - word->blamed) << WAITER_BITS) >> WAITER_BITS;
  atomic_add(&word->blamed, fresh);
  return fresh > 0 ? fresh : 0;
}
