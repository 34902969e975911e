// Traffic counters with one slot for each thread. Alignment sets both its size and its start.
#include <stdatomic.h>

struct slot {
  _Alignas(64) atomic_long packets;
  atomic_long bytes;
};

struct traffic {
  long started_at;
  struct slot slots[2];
};

static inline void count_packet(struct slot* slot, long bytes) {
  atomic_fetch_add(&slot->packets, 1);
  atomic_fetch_add(&slot->bytes, bytes);
}
