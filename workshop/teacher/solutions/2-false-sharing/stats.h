// The statistics of a cache. One thread serves requests and another evicts entries. The fields
// are grouped by who writes them, and each group starts a line.
#include <stdatomic.h>
#include <stdbool.h>

struct cache_stats {
  _Alignas(64) atomic_long hits;
  atomic_long misses;
  _Alignas(64) atomic_long evictions;
  atomic_long bytes_freed;
  _Alignas(64) atomic_long largest_key;  // a setting, which an operator may change at any time
};

// The server thread calls this.
static inline void count_request(struct cache_stats* stats, long key) {
  const bool hit = key <= atomic_load(&stats->largest_key);
  if (hit) {
    atomic_fetch_add(&stats->hits, 1);
  } else {
    atomic_fetch_add(&stats->misses, 1);
  }
}

// The evictor thread calls this.
static inline void count_eviction(struct cache_stats* stats, long bytes) {
  atomic_fetch_add(&stats->evictions, 1);
  atomic_fetch_add(&stats->bytes_freed, bytes);
}
