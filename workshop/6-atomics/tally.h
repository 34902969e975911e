// Counts the bytes that a server sends. Workers add to it all the time, and it is read now and
// then.
#include <stdatomic.h>

enum { WORKERS = 2 };

struct tally {
  atomic_long bytes;
};

// `worker` is the calling thread's number, from 0 to WORKERS - 1.
static inline void tally_add(struct tally* tally, int worker, long bytes) {
  atomic_fetch_add(&tally->bytes, bytes);
}

// Any thread may call this at any time.
static inline long tally_read(struct tally* tally) { return atomic_load(&tally->bytes); }
