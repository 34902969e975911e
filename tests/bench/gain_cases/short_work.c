// Two atomic counters, with a little independent arithmetic between updates.
// fixed: clean
#include "case.h"

LINE_START struct { APART long frames; } decoders[2];

static void* decode(void* id) {
  unsigned long state = 1;
  for (long n = scaled(30000000); n > 0; n--) {
    state = churn(state, 10);
    __atomic_fetch_add(&decoders[(long)id].frames, 1, __ATOMIC_RELAXED);
  }
  return (void*)state;
}
int main(void) { run_pair(decode, decode); }
