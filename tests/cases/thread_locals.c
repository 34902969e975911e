// One name, but a variable for each thread, reached directly and through its address.
// expect: clean
#include "case.h"

static __thread volatile long calls;
static __thread long bytes;

static void* serve(void* unused) {
  for (long n = scaled(60000000); n > 0; n--) {
    calls++;
    long* volatile mine = &bytes;
    __atomic_fetch_add(mine, n, __ATOMIC_RELAXED);
  }
  return unused;
}

int main(void) { run_pair(serve, serve); }
