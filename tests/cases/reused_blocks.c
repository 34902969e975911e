// Each round the threads free their blocks, and each is then given the other's. Both run
// throughout.
//
// expect: clean
#include "case.h"

struct LINE_START block {
  long counts[2];
} blocks[2];
pthread_barrier_t round_over;

NOINLINE static void fill(long* count) {
  for (int n = 0; n < 2000000; n++) __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

static void* work(void* id) {
  for (long round = scaled(60); round > 0; round--) {
    fill(&blocks[(round + (long)id) % 2].counts[(long)id]);
    pthread_barrier_wait(&round_over);
  }
  return NULL;
}

int main(void) {
  pthread_barrier_init(&round_over, NULL, 2);
  run_pair(work, work);
}
