// Both threads use every bucket, though two samples seldom catch the same one.
// expect: true-sharing buckets
// expect: findings 1
#include "case.h"

LINE_START long buckets[512];

static void* classify(void* id) {
  unsigned long key = (unsigned long)id + 1;
  for (long n = scaled(30000000); n > 0; n--) {
    key = key * 6364136223846793005UL + 1;
    __atomic_fetch_add(&buckets[key >> 55], 1, __ATOMIC_RELAXED);
  }
  return NULL;
}

int main(void) { run_pair(classify, classify); }
