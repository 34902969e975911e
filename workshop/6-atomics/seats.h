// A box office. Every access is atomic, so the author thinks that no seat can be sold twice.
#include <stdatomic.h>
#include <stdbool.h>

// Sells the seats if there are enough. `seats_left` must never go below zero.
static inline bool sell_seats(atomic_long* seats_left, long wanted) {
  const long left = atomic_load(seats_left);
  if (left < wanted) return false;
  atomic_store(seats_left, left - wanted);
  return true;
}
