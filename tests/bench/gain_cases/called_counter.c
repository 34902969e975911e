// The update is in a function of its own, and the loop is in its caller.
// fixed: clean
#include "case.h"

struct meter {
  APART long bytes;
};
LINE_START struct meter meters[2];

__attribute__((noipa)) static void add_bytes(struct meter* meter, long bytes) {
  __atomic_fetch_add(&meter->bytes, bytes, __ATOMIC_RELAXED);
}
static void* pump(void* id) {
  for (long n = scaled(60000000); n > 0; n--) add_bytes(&meters[(long)id], n & 255);
  return 0;
}
int main(void) { run_pair(pump, pump); }
