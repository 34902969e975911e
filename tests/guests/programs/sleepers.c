// A thousand threads wait for one mutex, which is never released.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int arrived;

static void* wait_at_gate(void* unused) {
  arrived++;
  pthread_mutex_lock(&gate);
  return unused;
}

int main(void) {
  enum { kThreads = 1000 };
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 16);
  pthread_mutex_lock(&gate);
  for (int started = 0; started < kThreads; started++) {
    pthread_t thread;
    if (pthread_create(&thread, &small, wait_at_gate, NULL) != 0) return 1;
  }
  while (arrived < kThreads) usleep(10000);
  puts("ready");
  fflush(stdout);
  pause();
}
