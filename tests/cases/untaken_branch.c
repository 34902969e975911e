// The write lies just before where the samples land, but is never made.
// expect: clean
#include "case.h"

LINE_START struct {
  volatile long limit;
  long overflows[2];
} quota = {.limit = -1};

static void* admit(void* id) {
  unsigned long size = 1;
  for (long n = scaled(150000000); n > 0; n--) {
    if (__builtin_expect(quota.limit == n, 1))
      __atomic_fetch_add(&quota.overflows[(long)id], 1, __ATOMIC_RELAXED);
    size = churn(size, 2);
  }
  return NULL;
}

int main(void) { run_pair(admit, admit); }
