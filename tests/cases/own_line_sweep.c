// Each thread loops over exactly one line, with the other's right beside it.
// expect: clean
#include "case.h"

LINE_START volatile long buckets[2][8];
volatile int bucket_count = 8;

static void* sweep(void* id) {
  volatile long* mine = buckets[(long)id];
  const int count = bucket_count;
  for (long n = scaled(40000000); n > 0; n--) {
    for (int i = 0; i < count; i++) mine[i] += n;
  }
  return NULL;
}

int main(void) { run_pair(sweep, sweep); }
