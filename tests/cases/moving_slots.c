// Each thread uses both slots in time, but never the one that the other has.
// expect: false-sharing slots
#include "case.h"

LINE_START long slots[2];
pthread_barrier_t round_over;

static void* work(void* id) {
  for (long round = scaled(20); round > 0; round--) {
    long* slot = &slots[(round + (long)id) % 2];
    for (int n = 0; n < 1000000; n++) __atomic_fetch_add(slot, 1, __ATOMIC_RELAXED);
    pthread_barrier_wait(&round_over);
  }
  return NULL;
}

int main(void) {
  pthread_barrier_init(&round_over, NULL, 2);
  run_pair(work, work);
}
