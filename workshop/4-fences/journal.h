// A journal with one writer and any number of readers. A reader must never see a length that
// covers an entry that has not been written. The author took no chances.
#include <emmintrin.h>
#include <stdatomic.h>

enum { JOURNAL_CAPACITY = 2048 };

struct journal {
  atomic_long length;
  long entries[JOURNAL_CAPACITY];
};

static inline void journal_append(struct journal* journal, long entry) {
  const long length = atomic_load_explicit(&journal->length, memory_order_relaxed);
  journal->entries[length] = entry;
  _mm_mfence();  // "flushes the entry to memory"
  atomic_store(&journal->length, length + 1);
}

// The newest entry, or 0 if there is none.
static inline long journal_newest(struct journal* journal) {
  const long length = atomic_load(&journal->length);
  _mm_lfence();  // "refreshes the cache"
  return length == 0 ? 0 : journal->entries[length - 1];
}
