// Three plain updates a round, to a small struct for each thread.
// fixed: clean
#include "case.h"

struct moments {
  APART volatile unsigned count;
  volatile unsigned long sum;
  volatile unsigned long squares;
};
LINE_START struct moments all[2];

NOINLINE static void gather(struct moments* mine, long count) {
  for (long x = 0; x < count; x++) {
    mine->count++;
    mine->sum += x;
    mine->squares += x * x;
  }
}
static void* work(void* id) {
  gather(&all[(long)id], scaled(150000000));
  return 0;
}
int main(void) { run_pair(work, work); }
