// Each request gets two threads, which end long before the next tick of the timer.
// expect: false-sharing bytes_in bytes_out
#include "case.h"

static struct {
  long bytes_in;
  long bytes_out;
} LINE_START traffic;

static void* transfer(void* outward) {
  long* counter = outward ? &traffic.bytes_out : &traffic.bytes_in;
  for (int packet = 0; packet < 10000; packet++) __atomic_fetch_add(counter, 64, __ATOMIC_RELAXED);
  return NULL;
}

int main(void) {
  for (long request = scaled(4000); request > 0; request--) run_pair(transfer, transfer);
}
