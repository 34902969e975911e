// The same shape as untaken_branch.c, but here the write is made.
// expect: false-sharing quota overflows
#include "case.h"

LINE_START struct { long overflows[2]; } quota;

static void* admit(void* id) {
  unsigned long size = 1;
  for (long n = scaled(40000000); n > 0; n--) {
    if (__builtin_expect(size & 0x30, 1))
      __atomic_fetch_add(&quota.overflows[(long)id], 1, __ATOMIC_RELAXED);
    size = churn(size, 2);
  }
  return NULL;
}

int main(void) { run_pair(admit, admit); }
