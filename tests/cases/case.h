// What the cases in this folder share. A case's first comments say what its report must show, and
// tests/cli/cases_test.cpp checks that.
#pragma once

#include <pthread.h>
#include <stdlib.h>

// The fixed build moves a field to lines of its own.
#ifdef FIXED
#define APART __attribute__((aligned(128)))
#else
#define APART
#endif
#define LINE_START __attribute__((aligned(128)))
#define NOINLINE __attribute__((noinline))

// Takes time without touching memory.
static inline unsigned long churn(unsigned long value, int steps) {
  while (steps-- > 0) {
    value = value * 5 + 3;
    __asm__ volatile("" : "+r"(value));
  }
  return value;
}

// Multiplies a count by CASE_SCALE, when that is set.
static inline long scaled(long count) {
  const char* factor = getenv("CASE_SCALE");
  return factor ? (long)((double)count * strtod(factor, NULL)) : count;
}

// Each function gets a thread, and its position as its argument.
static inline void run_pair(void* (*first)(void*), void* (*second)(void*)) {
  pthread_t threads[2];
  for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, i ? second : first, (void*)i);
  for (long i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
