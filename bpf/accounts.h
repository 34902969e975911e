// Adds waits and releases to the totals and to their words, whichever hook saw them.
#pragma once

#include "bpf/blame.h"
#include "bpf/budget.h"
#include "bpf/calls.h"
#include "bpf/stacks.h"
#include "bpf/words.h"

// Adds an ended wait to its word, and weighs its stack.
INLINE struct word_state* end_wait(struct ended_call* ended, struct thread_state* thread,
                                   struct task_struct* task) {
  struct word_state* word = thread->on_word ? bpf_map_lookup_elem(&words, &thread->key) : 0;
  if (word) {
    leave_queue(word, ended->now);
    // While a woken thread waited for a CPU, no holder was at fault.
    if (ended->outcome == OUTCOME_WOKEN) take_blame(word, ended->now);
  }
  if (!word || thread->key_address != ended->call.address) {
    word = waited_word(thread, task, &ended->call);
  }
  if (word) {
    if (has_slept(ended->outcome)) add_wait(word, ended->wait_ns, ended->ready_ns);
    if (ended->outcome == OUTCOME_WOKEN || ended->outcome == OUTCOME_NEVER_SLEPT) {
      note_waiter(word, task);
    }
    // A futex is called only under contention, but these other locks are always.
    const bool contended = is_futex_op(ended->call.op) || has_slept(ended->outcome);
    ended->weight_ns = stack_weight(ended->wait_ns, word->tally.wait_ns, word->random,
                                    contended && !word->has_waiter_stack, ended->now);
  }
  // There is at most one of these to a thread, so they are outside the budget.
  if (ended->outcome == OUTCOME_OPEN) ended->weight_ns = ended->wait_ns + 1;
  return word;
}

INLINE struct word_state* end_release(struct ended_call* ended, struct thread_state* thread) {
  struct word_state* word = thread->on_word ? bpf_map_lookup_elem(&words, &thread->key) : 0;
  // An empty wake is to blame only for waiters who gave up, not for those already on their way.
  if (word && thread->blame_ns > 0 && (ended->outcome == OUTCOME_WOKE || thread->nobody_waits)) {
    ended->wait_ns = thread->blame_ns;
    ended->weight_ns = stack_weight(thread->blame_ns, word->tally.wait_ns, thread->random,
                                    !word->has_release_stack, ended->now);
  }
  return word;
}

// Accounts for a call that has returned, or that the end of the trace finds open.
INLINE void end_call(struct ended_call* ended, struct thread_state* thread,
                     struct task_struct* task, struct pt_regs* regs, enum stack_source source) {
  struct tracer_window* span = ONLY_ENTRY(window);
  struct futex_totals* total = ONLY_ENTRY(totals);
  const __u32 op = ended->call.op;
  const __u32 outcome = ended->outcome;
  __u64 since_ns = thread->since_ns;
  if (!span || !total || since_ns == OUTSIDE_FUTEX) return;
  // The thread and the end of the trace may both come for one wait. The first takes it.
  if (span->closed && !forget(task)) return;
  thread->since_ns = OUTSIDE_FUTEX;
  struct futex_tally* tally = &total->tallies[BOUNDED(op, OP_COUNT)];
  if (since_ns == NOT_SEEN_YET) {
    if (!has_slept(outcome)) return;
    since_ns = span->opened_ns;
  }
  // A wait that never slept leaves the queue at the time it joined, so nobody is blamed for it.
  ended->now = since_ns;
  if (has_slept(outcome)) {
    ended->now = bpf_ktime_get_ns();
    ended->wait_ns = ended->now - since_ns;
    if (ended->ready_ns > ended->wait_ns) ended->ready_ns = ended->wait_ns;
    atomic_add(&tally->wait_ns, ended->wait_ns);
    atomic_add(&tally->ready_ns, ended->ready_ns);
  }
  count(&tally->outcomes[BOUNDED(outcome, OUTCOME_COUNT)]);
  if (!config.trace_words) return;

  struct word_state* word =
      is_wait(op) ? end_wait(ended, thread, task) : end_release(ended, thread);
  if (word) count(&word->tally.outcomes[BOUNDED(outcome, OUTCOME_COUNT)]);
  if (ended->weight_ns > 0 && send_stack(ended, &thread->key, task, regs, source) && word) {
    *(is_wait(op) ? &word->has_waiter_stack : &word->has_release_stack) = true;
  }
}

INLINE void begin_wait(struct thread_state* thread, struct word_state* word, __u64 now) {
  thread->on_word = word != 0;
  if (!word) return;
  join_queue(word, now);
  // A wait and the release that ends it share one random number, so that their stacks come in
  // pairs.
  word->random = draw_random();
}

// The thread's key says what it releases.
INLINE void begin_release(struct thread_state* thread, struct task_struct* task, __u32 op,
                          __u64 now) {
  struct word_state* word = bpf_map_lookup_elem(&words, &thread->key);
  thread->on_word = word != 0;
  if (!word) return;
  note_waker(word, task);
  thread->random = word->random;
  thread->nobody_waits = waiters_in(word->queue) == 0;
  thread->blame_ns = op == FUTEX_TRYLOCK_PI ? 0 : take_blame(word, now);
}

INLINE void begin_on_word(struct thread_state* thread, struct task_struct* task,
                          const struct call_shape* call, __u64 now) {
  set_key(thread, task, call);
  if (is_wait(call->op)) {
    begin_wait(thread, word_at(&thread->key, task, call), now);
  } else {
    begin_release(thread, task, call->op, now);
  }
}
