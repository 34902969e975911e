// The target of record_cost.py.
//   steady            two busy threads on private tables, which prints its own time
//   churning SECONDS  threads that come and go, sharing a million objects, to fill every table
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "../cases/case.h"

enum { OBJECTS = 1 << 20 };
static struct LINE_START object { long counts[2]; } objects[OBJECTS];

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static unsigned long next_key(unsigned long key) { return key * 6364136223846793005UL + 1; }

static void* work_alone(void* id) {
  unsigned long key = 1;
  struct object* own = &objects[(long)id * 1024];
  for (long n = 0; n < 200000000; n++) {
    key = next_key(key);
    key += own[key >> 60].counts[0];
  }
  own->counts[1] = (long)key;
  return NULL;
}

static void* work_together(void* id) {
  unsigned long key = (unsigned long)(seconds_now() * 1e9);
  // The hot stretch of objects moves on every second.
  struct object* hot = &objects[(unsigned long)seconds_now() * 1024 % OBJECTS];
  for (long n = 0; n < 1000000; n++) {
    key = next_key(key);
    __atomic_fetch_add(&hot[key >> 54].counts[(long)id], 1, __ATOMIC_RELAXED);
  }
  return NULL;
}

int main(int argc, char** argv) {
  const double start = seconds_now();
  if (argc > 2 && strcmp(argv[1], "churning") == 0) {
    while (seconds_now() - start < strtod(argv[2], NULL)) run_pair(work_together, work_together);
    return 0;
  }
  run_pair(work_alone, work_alone);
  printf("%f\n", seconds_now() - start);
  return 0;
}
