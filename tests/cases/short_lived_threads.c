// New threads for every batch, after an exec.
// expect: false-sharing results
#include <unistd.h>

#include "case.h"

LINE_START long results[2];

static void* run_batch(void* id) {
  for (int n = 0; n < 400000; n++) __atomic_fetch_add(&results[(long)id], 1, __ATOMIC_RELAXED);
  return NULL;
}

int main(int argc, char** argv) {
  if (argc == 1) execl("/proc/self/exe", argv[0], "again", NULL);
  for (long batch = scaled(60); batch > 0; batch--) run_pair(run_batch, run_batch);
}
