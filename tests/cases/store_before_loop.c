// Each store to the shared line stalls the loop after it, whose own stores fill the store buffer.
// flags: -O0
// expect: false-sharing gauges first second
// fixed: clean
#include "case.h"

LINE_START struct {
  long first;
  APART long second;
} gauges;

static unsigned long step(long* gauge, unsigned long value) {
  *gauge = (long)value;
  for (int i = 0; i < 100; i++) value = value * 5 + 3;
  return value;
}

static void* work(void* id) {
  unsigned long value = 1;
  for (long n = scaled(1000000); n > 0; n--)
    value = step(id ? &gauges.second : &gauges.first, value);
  return NULL;
}

int main(void) { run_pair(work, work); }
