// Two threads, each adding to a global of its own. Both globals lie on one line.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

_Alignas(64) long requests = 1;
long replies = 1;
static long rounds;

static void take_cpu(int place) {
  cpu_set_t allowed, one;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  CPU_ZERO(&one);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed) && place-- == 0) CPU_SET(cpu, &one);
  }
  sched_setaffinity(0, sizeof(one), &one);
}

static void* reply(void* unused) {
  take_cpu(1);
  for (long left = rounds; left > 0; --left) __atomic_fetch_add(&replies, 1, __ATOMIC_RELAXED);
  return unused;
}

int main(int count, char** words) {
  rounds = count > 1 ? atol(words[1]) : 0;
  pthread_t other;
  pthread_create(&other, NULL, reply, NULL);
  take_cpu(0);
  for (long left = rounds; left > 0; --left) __atomic_fetch_add(&requests, 1, __ATOMIC_RELAXED);
  return pthread_join(other, NULL);
}
