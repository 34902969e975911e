// Both threads are on one CPU, so the line never leaves its cache.
// expect: inconclusive
#define _GNU_SOURCE
#include <sched.h>

#include "case.h"

LINE_START long totals[2];

static void* add_up(void* id) {
  for (long n = scaled(60000000); n > 0; n--)
    __atomic_fetch_add(&totals[(long)id], 1, __ATOMIC_RELAXED);
  return NULL;
}

int main(void) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(sched_getcpu(), &only);
  sched_setaffinity(0, sizeof(only), &only);
  run_pair(add_up, add_up);
}
