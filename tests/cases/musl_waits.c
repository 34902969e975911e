// Threads that have nothing to do, beside a contended mutex that the fix removes. musl sleeps on 2
// for conditions and joins, and never for its mutexes. With -DRWLOCK the lock is an rwlock.
// cc: musl-gcc
// flags: -static -s
// expect: lock
// fixed: no-locks
#include <semaphore.h>
#include <unistd.h>

#include "case.h"

enum { ROUNDS = 30, IDLE_THREADS = 3 };

static pthread_mutex_t queue_guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t round_changed = PTHREAD_COND_INITIALIZER;
static int current_round;
static pthread_barrier_t all_ready;
static sem_t tokens;

#if defined FIXED
#define TAKE(how)
#define RELEASE()
#elif defined RWLOCK
static pthread_rwlock_t table_guard = PTHREAD_RWLOCK_INITIALIZER;
#define TAKE(how) pthread_rwlock_##how(&table_guard)
#define RELEASE() pthread_rwlock_unlock(&table_guard)
#else
static pthread_mutex_t table_guard = PTHREAD_MUTEX_INITIALIZER;
#define TAKE(how) pthread_mutex_lock(&table_guard)
#define RELEASE() pthread_mutex_unlock(&table_guard)
#endif

static void await_round(int round) {
  pthread_mutex_lock(&queue_guard);
  while (current_round < round) pthread_cond_wait(&round_changed, &queue_guard);
  pthread_mutex_unlock(&queue_guard);
}

static void* follow_rounds(void* uses_table) {
  for (int round = 1; round <= ROUNDS; round++) {
    await_round(round);
    if (uses_table) {
      TAKE(rdlock);
      RELEASE();
    }
    sem_wait(&tokens);
    pthread_barrier_wait(&all_ready);
  }
  return NULL;
}

static void* lead_rounds(void* unused) {
  for (int round = 1; round <= ROUNDS; round++) {
    usleep(3000);
    TAKE(wrlock);
    pthread_mutex_lock(&queue_guard);
    current_round = round;
    pthread_mutex_unlock(&queue_guard);
    pthread_cond_broadcast(&round_changed);
    usleep(3000);
    RELEASE();
    for (int i = 0; i < IDLE_THREADS; i++, usleep(1000)) sem_post(&tokens);
    pthread_barrier_wait(&all_ready);
  }
  return unused;
}

int main(void) {
  pthread_barrier_init(&all_ready, NULL, IDLE_THREADS + 1);
  sem_init(&tokens, 0, 0);
  pthread_t threads[IDLE_THREADS + 1];
  for (long i = 0; i <= IDLE_THREADS; i++)
    pthread_create(&threads[i], NULL, i ? follow_rounds : lead_rounds, (void*)(long)(i == 1));
  for (int i = 0; i <= IDLE_THREADS; i++) pthread_join(threads[i], NULL);
}
