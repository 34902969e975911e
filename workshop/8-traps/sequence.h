// Hands out request ids. They must be unique, and need not be in order. It was slow, so somebody
// padded it.
#include <stdatomic.h>

struct sequence {
  char padding_before[128];
  atomic_long next;
  char padding_after[128];
};

// Each thread has one of these to itself. It starts as zeros.
struct client {
  long last_id;
};

static inline long next_id(struct sequence* sequence, struct client* client) {
  client->last_id = atomic_fetch_add(&sequence->next, 1);
  return client->last_id;
}
