// Which calls get a stack.
//
// A call's chance is its waiting over a threshold, and a chosen call stands for at least the
// threshold, so the weights are unbiased. The threshold is a fraction of the waiting on the same
// word so far: an idle pool cannot crowd out a lock, and a word's stacks grow with the logarithm of
// its waits. Every threshold doubles as the whole trace runs further ahead of its budget.
#pragma once

#include "bpf/kernel.h"

enum {
  STACK_COST_NS = 1000 * 1000,  // a thousand stacks a second
  BURST_NS = 1200 * STACK_COST_NS,
  DOUBLING_NS = 100 * STACK_COST_NS,
  THRESHOLD_SHIFT = 8,  // 1/256 of the word's waiting while within budget
  RANDOM_BITS = 16,
  LONG_WAIT_NS = 50 * 1000 * 1000,
};

__u64 budget_paid_until_ns;

INLINE __u64 budget_debt_ns(__u64 now) {
  const __u64 paid_until = budget_paid_until_ns;
  return paid_until > now ? paid_until - now : 0;
}

// Two CPUs may race here and pay for one stack between them, which is harmless.
INLINE void pay_for_stack(__u64 now) {
  budget_paid_until_ns = now + budget_debt_ns(now) + STACK_COST_NS;
}

INLINE __u32 draw_random(void) { return bpf_get_prandom_u32() >> (32 - RANDOM_BITS); }

// The weight of this call's stack, or 0 to go without. A word's first stack is always wanted.
INLINE __u64 stack_weight(__u64 wait_ns, __u64 word_wait_ns, __u32 random, bool first, __u64 now) {
  const __u64 debt = budget_debt_ns(now);
  if (debt > BURST_NS) return 0;
  const __u64 threshold = (word_wait_ns >> THRESHOLD_SHIFT) << (debt / DOUBLING_NS);
  if (wait_ns > threshold) return wait_ns;
  if (wait_ns >
      (threshold >> RANDOM_BITS) * random + ((threshold & 0xffff) * random >> RANDOM_BITS)) {
    return threshold;
  }
  return first ? wait_ns + 1 : 0;
}
