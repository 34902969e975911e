// Traffic counters with one slot for each thread. A slot is padded to exactly one line, 64 bytes.
#include <stdatomic.h>

struct slot {
  atomic_long packets;
  char padding[48];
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
