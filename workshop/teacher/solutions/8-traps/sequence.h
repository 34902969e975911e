// Hands out request ids. They must be unique, and need not be in order, so each thread takes a
// block of them at a time and seldom touches the shared counter.
#include <stdatomic.h>

enum { BLOCK = 16384 };

struct sequence {
  atomic_long next;
};

// Each thread has one of these to itself. It starts as zeros.
struct client {
  long next;
  long end;
};

static inline long next_id(struct sequence* sequence, struct client* client) {
  if (client->next == client->end) {
    client->next = atomic_fetch_add(&sequence->next, BLOCK);
    client->end = client->next + BLOCK;
  }
  return client->next++;
}
