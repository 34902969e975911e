// Six threads queue behind one long holder and then wake each other. The long holder is to blame.
// The lock is one field of many shards, and the program is static.
// flags: -static
// expect: lock buckets[].lock
// expect: waiter insert
// expect: holder compact
#include <unistd.h>

#include "case.h"

static struct {
  long entries;
  pthread_mutex_t lock;
} buckets[4];
static _Atomic int busy_bucket, done;

NOINLINE void compact(int bucket) {
  pthread_mutex_lock(&buckets[bucket].lock);
  busy_bucket = bucket;
  usleep(5000);
  pthread_mutex_unlock(&buckets[bucket].lock);
}
NOINLINE void insert(int bucket) {
  pthread_mutex_lock(&buckets[bucket].lock);
  buckets[bucket].entries++;
  pthread_mutex_unlock(&buckets[bucket].lock);
}

static void* keep_inserting(void* unused) {
  for (; !done; usleep(300)) insert(busy_bucket);
  return unused;
}

int main(void) {
  pthread_t threads[6];
  for (int i = 0; i < 6; i++) pthread_create(&threads[i], 0, keep_inserting, 0);
  for (int i = 0; i < 40; i++, usleep(1000)) compact(i % 4);
  done = 1;
  for (int i = 0; i < 6; i++) pthread_join(threads[i], 0);
}
