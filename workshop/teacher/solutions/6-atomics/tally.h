// Counts the bytes that a server sends. Each worker has a shard on a line of its own, and the rare
// reader adds them up.
#include <stdatomic.h>

enum { WORKERS = 2 };

struct tally {
  struct {
    _Alignas(64) atomic_long bytes;
  } shards[WORKERS];
};

// `worker` is the calling thread's number, from 0 to WORKERS - 1.
static inline void tally_add(struct tally* tally, int worker, long bytes) {
  // A shard has one writer, so a load and a store do. They are atomic for the reader's sake.
  atomic_long* mine = &tally->shards[worker].bytes;
  const long sum = atomic_load_explicit(mine, memory_order_relaxed) + bytes;
  atomic_store_explicit(mine, sum, memory_order_relaxed);
}

// Any thread may call this at any time.
static inline long tally_read(struct tally* tally) {
  long sum = 0;
  for (int i = 0; i < WORKERS; i++)
    sum += atomic_load_explicit(&tally->shards[i].bytes, memory_order_relaxed);
  return sum;
}
