// Two threads that compute, fence and queue for one lock, while the main thread waits to join them.
// It prints a line every 50 rounds. argv[1] is the number of rounds, if there is an end, and
// argv[2] that of further threads, which sleep.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static long rounds = -1;

static void* serve(void* reports) {
  for (long round = 1; round != rounds; round++) {
    for (int step = 0; step < 20000; step++) __asm__ volatile("mfence");
    pthread_mutex_lock(&guard);
    usleep(2000);
    pthread_mutex_unlock(&guard);
    if (reports && round % 50 == 0) dprintf(STDOUT_FILENO, "served\n");
  }
  return NULL;
}

static void* doze(void* unused) {
  pause();
  return unused;
}

int main(int argc, char** argv) {
  if (argc > 1) rounds = atol(argv[1]);
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 64 << 10);
  pthread_t threads[2];
  for (int left = argc > 2 ? atoi(argv[2]) : 0; left > 0; left--) {
    if (pthread_create(&threads[0], &small, doze, NULL) != 0) return 1;
  }
  for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, serve, (void*)i);
  for (long i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  return 0;
}
