// Far more threads than CPUs, all taking numbers from one counter.
// expect: true-sharing next_ticket
#include "case.h"

enum { THREADS = 1000 };
LINE_START long next_ticket;
pthread_barrier_t all_started;

static void* work(void* id) {
  pthread_barrier_wait(&all_started);
  for (long n = scaled(400000); n > 0; n--) __atomic_fetch_add(&next_ticket, 1, __ATOMIC_RELAXED);
  return id;
}

int main(void) {
  static pthread_t threads[THREADS];
  pthread_barrier_init(&all_started, NULL, THREADS);
  for (long id = 0; id < THREADS; id++) pthread_create(&threads[id], NULL, work, (void*)id);
  for (long id = 0; id < THREADS; id++) pthread_join(threads[id], NULL);
}
