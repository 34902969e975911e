// Counters that are updated only after much other work.
// fixed: clean
#include "case.h"

LINE_START struct { APART long pages; } printers[2];

static void* print(void* id) {
  unsigned long state = 1;
  for (long n = scaled(1200000); n > 0; n--) {
    state = churn(state, 700);
    __atomic_fetch_add(&printers[(long)id].pages, 1, __ATOMIC_RELAXED);
  }
  return (void*)state;
}
int main(void) { run_pair(print, print); }
