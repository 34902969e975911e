// A setting that changes a few hundred times a second costs its reader nothing.
// expect: clean
#include "case.h"

LINE_START struct {
  volatile long mask;
  volatile long generation;
} settings = {.mask = 7};
LINE_START volatile int finished;

static void* use_settings(void* unused) {
  unsigned long key = 1;
  for (long n = scaled(80000000); n > 0; n--) key = churn(key & settings.mask, 6);
  finished = 1;
  return unused;
}

static void* reload_settings(void* unused) {
  while (!finished) settings.generation = (long)churn(1, 4000000);
  return unused;
}

int main(void) { run_pair(use_settings, reload_settings); }
