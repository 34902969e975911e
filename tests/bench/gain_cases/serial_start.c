// A long single-threaded start, and then threads with unequal jobs.
// fixed: clean
#include "case.h"

LINE_START struct { APART long done; } stages[2];

static void* run_stage(void* id) {
  for (long n = scaled(id ? 80000000 : 30000000); n > 0; n--)
    __atomic_fetch_add(&stages[(long)id].done, 1, __ATOMIC_RELAXED);
  return 0;
}
int main(void) {
  for (long n = scaled(400); n > 0; n--) churn(1, 1000000);
  run_pair(run_stage, run_stage);
}
