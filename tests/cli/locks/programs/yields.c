// A thread that spins on sched_yield for a lock, until the process has had its CPU time.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static atomic_int taken = 1;

__attribute__((noipa)) void* table_lock(void* unused) {
  while (atomic_exchange(&taken, 1)) sched_yield();
  return unused;
}

int main(void) {
  pthread_t waiter;
  pthread_create(&waiter, 0, table_lock, 0);
  while (clock() < CLOCKS_PER_SEC / 3) usleep(20000);
  taken = 0;
  pthread_join(waiter, 0);
}
