// True sharing of one counter. The fix gives each thread a shard.
// fixed: clean
#include "case.h"

#ifdef FIXED
#define SHARD(id) (id)
#else
#define SHARD(id) 0
#endif
LINE_START struct { APART long requests; } totals[2];

static void* serve(void* id) {
  unsigned long state = (long)id;
  for (long n = scaled(25000000); n > 0; n--) {
    state = churn(state, 20);
    __atomic_fetch_add(&totals[SHARD((long)id)].requests, 1, __ATOMIC_RELAXED);
  }
  return (void*)state;
}
int main(void) { run_pair(serve, serve); }
