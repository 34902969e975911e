// Each thread draws from its own ticket counter, and its work needs the ticket.
// fixed: clean
#include "case.h"

LINE_START struct { APART unsigned long next; } desks[2];

static void* draw(void* id) {
  unsigned long state = 1;
  for (long n = scaled(6000000); n > 0; n--)
    state = churn(state + __atomic_fetch_add(&desks[(long)id].next, 1, __ATOMIC_RELAXED), 90);
  return (void*)state;
}
int main(void) { run_pair(draw, draw); }
