// Two private semaphores on one line: every access is inside libc.
// fixed: clean
#include <semaphore.h>

#include "case.h"

LINE_START struct { APART sem_t permits; } pools[2];

static void* borrow(void* id) {
  sem_t* permits = &pools[(long)id].permits;
  sem_init(permits, 0, 1);
  for (long n = scaled(20000000); n > 0; n--) {
    sem_wait(permits);
    sem_post(permits);
  }
  return 0;
}
int main(void) { run_pair(borrow, borrow); }
