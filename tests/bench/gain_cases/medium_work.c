// The same, with about as much arithmetic as a near transfer takes.
// fixed: clean
#include "case.h"

LINE_START struct { APART long rows; } scanners[2];

static void* scan(void* id) {
  unsigned long state = 1;
  for (long n = scaled(10000000); n > 0; n--) {
    state = churn(state, 50);
    __atomic_fetch_add(&scanners[(long)id].rows, 1, __ATOMIC_RELAXED);
  }
  return (void*)state;
}
int main(void) { run_pair(scan, scan); }
