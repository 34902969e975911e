// A shop's books. The three updates share one critical section (coarsening), the receipt never
// leaves its thread and needs no lock (elimination), and the slow printing is outside the lock.
#include <pthread.h>
#include <stdio.h>

void print_receipt(const char* text);  // slow, and safe to call from several threads at once

struct shop {
  pthread_mutex_t guard;  // of the three totals
  long orders;
  long items;
  long revenue;
};

static inline void take_order(struct shop* shop, const char* customer, long items, long price) {
  pthread_mutex_lock(&shop->guard);
  shop->orders++;
  shop->items += items;
  shop->revenue += price;
  pthread_mutex_unlock(&shop->guard);

  char receipt[128];
  snprintf(receipt, sizeof(receipt), "Thank you, %s", customer);
  print_receipt(receipt);
}
