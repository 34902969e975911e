// Each thread keeps its own maximum by compare-and-swap.
// fixed: clean
#include "case.h"

LINE_START struct { APART long peak; } gauges[2];

static void* raise_peak(void* id) {
  long* peak = &gauges[(long)id].peak;
  for (long value = 1, end = scaled(45000000); value < end; value++) {
    long seen = __atomic_load_n(peak, __ATOMIC_RELAXED);
    while (
        !__atomic_compare_exchange_n(peak, &seen, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
  }
  return 0;
}
int main(void) { run_pair(raise_peak, raise_peak); }
