// A reader has a fixed job. The writer beside it runs until the reader is done.
// fixed: clean
#include "case.h"

LINE_START struct {
  volatile unsigned long seed;
  APART long heartbeats;
} node = {7};
LINE_START volatile int done;

static void* hash(void* unused) {
  unsigned long state = 1;
  for (long n = scaled(60000000); n > 0; n--) state = churn(state ^ node.seed, 10);
  done = 1;
  return unused;
}
static void* beat(void* unused) {
  while (!done) {
    __atomic_fetch_add(&node.heartbeats, 1, __ATOMIC_RELAXED);
    churn(1, 60);
  }
  return unused;
}
int main(void) { run_pair(hash, beat); }
