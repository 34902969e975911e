// The records that the futex tracer shares with user space.
#pragma once

#include <linux/types.h>

// Operations 0 to 13 are futex(2)'s own numbers. These follow them.
enum {
  OP_WAITV = 14,
  OP_WAKE2,
  OP_WAIT2,
  OP_REQUEUE2,
  OP_UNKNOWN,
  FUTEX_OP_COUNT,
  // The rest are no futex calls.
  OP_FLOCK = FUTEX_OP_COUNT,
  OP_FCNTL,
  OP_FILE_RELEASE,
  OP_SEMOP,
  OP_SEMAPHORE_RELEASE,
  OP_SLEEP,  // any other sleep, as a look finds it
  OP_COUNT,
};

enum futex_outcome {
  OUTCOME_WOKEN,
  OUTCOME_TIMED_OUT,
  OUTCOME_INTERRUPTED,
  OUTCOME_OPEN,  // still waiting when the trace or the process ended
  OUTCOME_NEVER_SLEPT,
  OUTCOME_WOKE,
  OUTCOME_WOKE_NOBODY,
  OUTCOME_FAILED,
  OUTCOME_COUNT,
  OUTCOME_PREVIEW,  // not an outcome: the stack of a wait that goes on
};

struct tracer_config {
  __u32 trace_words;  // or else totals alone
  __u32 pid_namespace;
  __u32 by_cgroup;
  __u64 cgroup_id;
};

struct tracer_window {
  __u64 opened_ns;
  __u64 look_ns;  // the time that the next look at the sleepers stands for
  __u32 closed;
  __u32 finds_files;  // set by the kernel side: shared words are known by their file
};

struct futex_tally {
  __u64 outcomes[OUTCOME_COUNT];
  __u64 wait_ns;
  __u64 ready_ns;  // the part of that after the wake-up
};

struct futex_totals {
  __u64 calls[OP_COUNT];
  struct futex_tally tallies[OP_COUNT];
  __u64 missed;  // calls of 32-bit code, and threads that could not be followed
  __u64 stacks;
  __u64 dropped_stacks;
  __u64 runnable_ns;
};

// A private word is an address in an address space; a shared one is an offset in an inode. Other
// things to wait for have keys that no memory has: see lock_calls.h and looks.h.
struct word_key {
  __u64 object;
  __u64 offset;
  __u32 device;
  __u32 shared;
};

// Values of thread_state.since_ns that are not times.
enum { NOT_SEEN_YET, OUTSIDE_FUTEX };

enum { THREAD_LIMIT = 1 << 17 };

// A thread is traced if it or the leader of its process has one of these.
struct thread_state {
  __u64 since_ns;
  __u64 address_space;
  struct word_key key;
  __u64 key_address;  // what `key` was made from
  __u64 blame_ns;
  __u64 previewed_ns;  // since_ns of the last wait to have had a preview
  __u64 woken_ns;      // by a release, when the scheduler's hooks are used
  // The scheduler's sum of the thread's waiting for a CPU, when it was last added to the totals.
  __u64 counted_delay_ns;
  // That sum and the scheduler's count of sleeps, when the call in progress began.
  __u64 delay_before_ns;
  __u64 sleeps_before;
  __u32 random;
  __u32 on_word;  // the call in progress has been noted on the word of `key`
  __u32 nobody_waits;
  __u32 to_resume;  // the system call that restart_syscall would continue
};

// Eight buckets to an octave, starting from 128 ns wide.
enum { HISTOGRAM_BUCKETS = 200, HISTOGRAM_UNIT_SHIFT = 7, HISTOGRAM_STEP_BITS = 3 };

// For a semaphore, call_shape.expected has its number in the set, and these.
enum { SEMAPHORE_NUMBER = 0xffff, WAITS_FOR_ZERO = 1 << 16, UNDONE_AT_EXIT = 1 << 17 };

// Enough of a call to tell what kind of wait it is, and which other calls are like it.
struct call_shape {
  __u64 address;  // or a descriptor, or the id of a set of semaphores
  __u64 ip;
  __u64 sp;
  __u16 op;
  __u16 is_private;
  __u32 expected;
};

enum { WAITER_BITS = 16 };  // the low bits of `queue` count the waiters

struct word_state {
  __u64 queue;  // see blame.h
  __u64 blamed;
  __u32 random;
  __u32 pid;
  __u32 has_waiter_stack;
  __u32 has_release_stack;
  __u32 last_waiter;   // the thread whose wait ended last, until it wakes the word itself
  __u32 passed_on;     // how often it did so
  __u32 free_at_zero;  // a semaphore that is released by lowering it
  struct futex_tally tally;
  __u64 max_ns;
  struct call_shape first;
  __u32 histogram[HISTOGRAM_BUCKETS];
};

enum {
  STACK_PAGE_BYTES = 4096,
  STACK_PAGES = 3,
  REGISTER_COUNT = 17,
  NEARBY_WORDS = 8,
  NEARBY_BEFORE = 2,
};

struct stack_record {
  __u64 time_ns;
  __u64 wait_ns;    // of this wait, or for a release the waiting that it is blamed for
  __u64 weight_ns;  // the waiting that this record stands for
  struct word_key key;
  struct call_shape call;
  __u64 registers[REGISTER_COUNT];  // by DWARF number
  __u32 outcome;
  __u32 pid;
  __u32 tid;
  __u32 own_tid;  // in the thread's own pid namespace
  __u32 nearby[NEARBY_WORDS];
  char thread_name[16];
  char file_name[124];
  __u32 semaphore_key;
  __u64 stack_pages;  // how many were read, from the page of the stack pointer up
  __u8 stack[STACK_PAGES][STACK_PAGE_BYTES];
};
