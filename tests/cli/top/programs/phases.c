// Runs until it is killed. Its threads share a line, and queue for `first_lock` until the file
// that its argument names exists. Then they deadlock on two other locks.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

static _Alignas(128) struct { _Atomic long left, right; } tallies;
static _Alignas(128) pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t later_locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t both_hold;
static const char* switch_path;

static void* count(void* side) {
  prctl(PR_SET_NAME, "counter");
  _Atomic long* tally = side ? &tallies.right : &tallies.left;
  for (;;) ++*tally;
  return NULL;
}

static void* queue(void* side) {
  for (; access(switch_path, F_OK) != 0; usleep(1000)) {
    pthread_mutex_lock(&first_lock);
    usleep(10000);
    pthread_mutex_unlock(&first_lock);
  }
  pthread_mutex_lock(&later_locks[side != NULL]);
  pthread_barrier_wait(&both_hold);
  pthread_mutex_lock(&later_locks[side == NULL]);
  return NULL;
}

int main(int argc, char** argv) {
  switch_path = argv[argc - 1];
  printf("pid %d read %d\n", getpid(), getchar());
  fflush(stdout);
  alarm(120);
  pthread_barrier_init(&both_hold, NULL, 2);
  pthread_t thread;
  for (long side = 0; side < 2; side++) {
    pthread_create(&thread, NULL, count, (void*)side);
    pthread_create(&thread, NULL, queue, (void*)side);
  }
  pthread_join(thread, NULL);
}
