// A pool of workers with a queue of jobs. A futex profiler says that its threads spend nearly all
// their time waiting, and a ticket blames the queue's lock.
#include <pthread.h>
#include <stdbool.h>

void run_job(void);

struct pool {
  pthread_mutex_t guard;
  pthread_cond_t has_work;
  int queued;
  bool closing;
};

static inline void pool_submit(struct pool* pool) {
  pthread_mutex_lock(&pool->guard);
  pool->queued++;
  pthread_mutex_unlock(&pool->guard);
  pthread_cond_broadcast(&pool->has_work);
}

static inline void pool_close(struct pool* pool) {
  pthread_mutex_lock(&pool->guard);
  pool->closing = true;
  pthread_mutex_unlock(&pool->guard);
  pthread_cond_broadcast(&pool->has_work);
}

// Each worker runs this until the pool closes.
static inline void pool_work(struct pool* pool) {
  while (true) {
    pthread_mutex_lock(&pool->guard);
    while (pool->queued == 0 && !pool->closing) pthread_cond_wait(&pool->has_work, &pool->guard);
    const bool has_job = pool->queued > 0;
    if (has_job) pool->queued--;
    pthread_mutex_unlock(&pool->guard);
    if (!has_job) return;
    run_job();
  }
}
