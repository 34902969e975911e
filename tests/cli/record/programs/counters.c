// Two threads on one line until the time in argv[1] is up. argv[2], if given, is a signal to die
// of. It is also built as a library, whose entry is run_counters.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct __attribute__((aligned(128))) {
  long left;
  long right;
} pair;

static void* count(void* counter) {
  pthread_setname_np(pthread_self(), "\033[2J\377");
  for (;;) __atomic_fetch_add((long*)counter, 1, __ATOMIC_RELAXED);
  return NULL;
}

void run_counters(int milliseconds) {
  pthread_t thread;
  pthread_create(&thread, NULL, count, &pair.left);
  pthread_create(&thread, NULL, count, &pair.right);
  puts("counting");
  fflush(stdout);
  usleep(1000 * milliseconds);
}

int main(int argc, char** argv) {
  run_counters(atoi(argv[1]));
  if (argc > 2) raise(atoi(argv[2]));
  puts("finished");
  return 0;
}
