// What the harnesses share. A harness runs a lab's code, counts what it did, and prints each count
// as "name: number" for you and for check.py. Its one argument is how many seconds to run.
#pragma once

#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// Keeps a call as a call, so that the compiler cannot fold a whole loop of them into one step.
#define NOINLINE __attribute__((noinline))
// Two lines, because some CPUs fetch lines in pairs.
#define OWN_LINES _Alignas(128)

static struct { OWN_LINES atomic_bool stop; } run_control;

static inline bool running(void) {
  return !atomic_load_explicit(&run_control.stop, memory_order_relaxed);
}

static inline void print_count(const char* name, long count) { printf("%s: %ld\n", name, count); }

static inline double seconds_to_run(int argc, char** argv) {
  return argc > 1 ? strtod(argv[1], NULL) : 0.5;
}

static inline double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// Takes time without touching memory.
static inline void churn(long steps) {
  for (unsigned long value = 1; steps > 0; steps--) {
    value = value * 5 + 3;
    __asm__ volatile("" : "+r"(value));
  }
}

struct worker {
  const char* name;
  long (*body)(int index);  // works while running(), and returns how many operations it did
  long operations;
  int index;
  double cpu_seconds;
};

// The first and the last CPU that we may use, which are seldom two halves of one core.
static inline void pin_to_own_cpu(int index) {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0) return;
  int cpu = index == 0 ? 0 : CPU_SETSIZE - 1;
  while (!CPU_ISSET(cpu, &cpus)) cpu += index == 0 ? 1 : -1;
  CPU_ZERO(&cpus);
  CPU_SET(cpu, &cpus);
  sched_setaffinity(0, sizeof(cpus), &cpus);
}

static inline void* run_worker(void* argument) {
  struct worker* worker = argument;
  pthread_setname_np(pthread_self(), worker->name);
  pin_to_own_cpu(worker->index);
  worker->operations = worker->body(worker->index);
  worker->cpu_seconds = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  return NULL;
}

// Runs two workers side by side, and returns how many operations they did together.
static inline long run_pair(struct worker pair[2], double seconds) {
  pthread_t threads[2];
  const double start = seconds_on(CLOCK_MONOTONIC);
  for (int i = 0; i < 2; i++) {
    pair[i].index = i;
    pthread_create(&threads[i], NULL, run_worker, &pair[i]);
  }
  usleep((useconds_t)(seconds * 1e6));
  atomic_store(&run_control.stop, true);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  const double wall = seconds_on(CLOCK_MONOTONIC) - start;
  const long operations = pair[0].operations + pair[1].operations;
  // Whatever CPU time exceeds the wall time was spent with both running.
  const double together = (pair[0].cpu_seconds + pair[1].cpu_seconds) / wall - 1;
  print_count("operations", operations);
  print_count("operations per millisecond", (long)((double)operations / wall / 1e3));
  print_count("percent of the time with both threads running",
              together > 0 ? (long)(100 * together) : 0);
  return operations;
}
