// The counter is updated in only some rounds, so the loop's pace is not the line's.
// fixed: clean
#include "case.h"

LINE_START struct { APART long matches; } filters[2];

static void* filter(void* id) {
  unsigned long state = 1;
  for (long n = scaled(80000000); n > 0; n--) {
    state = churn(state, 4);
    if (n % 8 == 0) __atomic_fetch_add(&filters[(long)id].matches, 1, __ATOMIC_RELAXED);
  }
  return (void*)state;
}
int main(void) { run_pair(filter, filter); }
