// Lab 8: eight workers, and one job at a time.
#include "harness.h"

static atomic_long sleeps;

// The lab's code, with its waits counted.
#define pthread_cond_wait(condition, mutex) (sleeps++, pthread_cond_wait(condition, mutex))
#include "pool.h"

enum { WORKERS = 8, JOBS = 200 };

static struct pool pool = {.guard = PTHREAD_MUTEX_INITIALIZER,
                           .has_work = PTHREAD_COND_INITIALIZER};
static atomic_long jobs_done;
static _Thread_local bool is_worker;

void run_job(void) {
  const double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.0015;
  while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end) churn(100000);
  jobs_done += is_worker;
}

static void* worker(void* unused) {
  pthread_setname_np(pthread_self(), "worker");
  is_worker = true;
  pool_work(&pool);
  return NULL;
}

int main(void) {
  pthread_t workers[WORKERS];
  for (int i = 0; i < WORKERS; i++) pthread_create(&workers[i], NULL, worker, NULL);
  for (long job = 1; job <= JOBS; job++) {
    pool_submit(&pool);
    for (int tries = 0; tries < 2000 && jobs_done < job; tries++) usleep(2000);
    if (jobs_done < job) break;  // nobody woke up for it
  }
  print_count("jobs", JOBS);
  print_count("jobs done by workers", jobs_done);
  pool_close(&pool);
  for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
  print_count("times a worker went to sleep", sleeps);
}
