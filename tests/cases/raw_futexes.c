// Home-made primitives in a stripped program. A baton and an event sleep on 2, as a mutex does, and
// are idle. The lock sleeps on 1, as no library's does, and the fix removes it.
// flags: -static -s
// expect: lock
// fixed: no-locks
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "case.h"

enum { ROUNDS = 30 };
enum { EMPTY, EARLY, WAITING, LATE };

static LINE_START atomic_int baton, event, guard;

static void sleep_on(atomic_int* word, int operation, int value) {
  syscall(SYS_futex, word, operation, value, NULL, NULL, FUTEX_BITSET_MATCH_ANY);
}
static void set_and_wake(atomic_int* word, int value) {
  *word = value;
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}
static void receive(atomic_int* word, int operation) {
  int empty = EMPTY;
  atomic_compare_exchange_strong(word, &empty, WAITING);
  while (*word == WAITING) sleep_on(word, operation, WAITING);
  *word = EMPTY;
}

static void hold_for(int microseconds) {
#ifndef FIXED
  while (atomic_exchange(&guard, 1)) sleep_on(&guard, FUTEX_WAIT_PRIVATE, 1);
#endif
  if (microseconds) set_and_wake(&baton, LATE);
  usleep(microseconds);
  set_and_wake(&guard, 0);
}

static void* client(void* unused) {
  for (int round = 0; round < ROUNDS; round++) {
    usleep(3000);
    hold_for(3000);
    receive(&event, FUTEX_WAIT_PRIVATE);
  }
  return unused;
}
static void* server(void* unused) {
  for (int round = 0; round < ROUNDS; round++) {
    receive(&baton, FUTEX_WAIT_BITSET_PRIVATE);
    hold_for(0);
    usleep(6000);
    set_and_wake(&event, EARLY);
  }
  return unused;
}

int main(void) { run_pair(client, server); }
