// The samples land after the fence, which touches nothing that is shared.
// expect: false-sharing heartbeats
// expect: fence beat
// fixed: clean
#include "case.h"

LINE_START struct { APART volatile long at; } heartbeats[2];

NOINLINE static void beat(long id, long now) {
  heartbeats[id].at = now;
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static void* run(void* id) {
  for (long n = scaled(25000000); n > 0; n--) beat((long)id, n);
  return NULL;
}

int main(void) { run_pair(run, run); }
