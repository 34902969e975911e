// A box office. The compare-and-swap succeeds only if nobody has sold a seat since the check.
#include <stdatomic.h>
#include <stdbool.h>

// Sells the seats if there are enough. `seats_left` must never go below zero.
static inline bool sell_seats(atomic_long* seats_left, long wanted) {
  long left = atomic_load(seats_left);
  do {
    if (left < wanted) return false;
  } while (!atomic_compare_exchange_weak(seats_left, &left, left - wanted));  // reloads `left`
  return true;
}
