// The threads hand over through semaphores many times between two samples.
// expect: clean
#include <semaphore.h>

#include "case.h"

LINE_START long done[2];
struct LINE_START turn {
  sem_t go;
} turns[2];

static void* take_turns(void* id) {
  const long me = (long)id;
  for (long round = scaled(1000); round > 0; round--) {
    sem_wait(&turns[me].go);
    for (int n = 0; n < 60000; n++) __atomic_fetch_add(&done[me], 1, __ATOMIC_RELAXED);
    sem_post(&turns[1 - me].go);
  }
  return NULL;
}

int main(void) {
  sem_init(&turns[0].go, 0, 1);
  sem_init(&turns[1].go, 0, 0);
  run_pair(take_turns, take_turns);
}
