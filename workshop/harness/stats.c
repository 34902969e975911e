// Lab 2: a server and an evictor keep their statistics in one object.
#include "harness.h"
// The lab's code.
#include "stats.h"

enum { KEYS = 256, ENTRY_BYTES = 48 };

static struct cache_stats* shared_stats;

NOINLINE static void serve(struct cache_stats* stats, long key) { count_request(stats, key); }
NOINLINE static void evict(struct cache_stats* stats) { count_eviction(stats, ENTRY_BYTES); }

static long server(int index) {
  struct cache_stats* stats = shared_stats;
  long requests = 0;
  for (; running(); requests += KEYS) {
    for (long key = 1; key <= KEYS; key++) serve(stats, key);
  }
  return requests;
}

static long evictor(int index) {
  struct cache_stats* stats = shared_stats;
  long evictions = 0;
  for (; running(); evictions++) evict(stats);
  return evictions;
}

int main(int argc, char** argv) {
  const size_t bytes = (sizeof(struct cache_stats) + 255) / 256 * 256;
  struct cache_stats* stats = shared_stats = memset(aligned_alloc(256, bytes), 0, bytes);
  stats->largest_key = KEYS / 4 * 3;
  struct worker pair[2] = {{"server", server}, {"evictor", evictor}};
  run_pair(pair, seconds_to_run(argc, argv));

  const long requests = pair[0].operations;
  const long evictions = pair[1].operations;
  int wrong = (stats->hits != requests / 4 * 3) + (stats->misses != requests / 4) +
              (stats->evictions != evictions) + (stats->bytes_freed != evictions * ENTRY_BYTES);
  stats->largest_key = 0;
  serve(stats, 1);
  wrong += stats->misses != requests / 4 + 1;  // the setting must still count
  print_count("wrong totals", wrong);
  print_count("bytes in the object", sizeof(struct cache_stats));
  free(stats);
}
