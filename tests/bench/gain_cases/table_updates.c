// Random updates to a private table, and a progress counter now and then.
// fixed: clean
#include "case.h"

LINE_START struct { APART long batches; } progress[2];

static void* update(void* id) {
  unsigned* table = calloc(1 << 17, sizeof(unsigned));
  unsigned long key = 11;
  for (long n = scaled(2500000); n > 0; n--) {
    for (int i = 0; i < 40; i++) key = key * 2862933555777941757UL + 3 + table[key >> 47]++;
    __atomic_fetch_add(&progress[(long)id].batches, 1, __ATOMIC_RELAXED);
  }
  return (void*)key;
}
int main(void) { run_pair(update, update); }
