// Lab 7: two tills take orders for one shop.
#include "harness.h"

struct till_counts {
  long shop_locks;
  long other_locks;
  long locks_held;
  long receipts;
  long receipts_under_lock;
};

static _Thread_local struct till_counts counts;
static struct till_counts finished[2];
static void count_lock(const pthread_mutex_t* mutex);

// The lab's code, with its locking counted.
#define pthread_mutex_lock(mutex) (count_lock(mutex), pthread_mutex_lock(mutex))
#define pthread_mutex_unlock(mutex) (counts.locks_held--, pthread_mutex_unlock(mutex))
#include "shop.h"

enum { ITEMS = 3, PRICE = 250, PRINTING_STEPS = 20000 };

static OWN_LINES struct shop shop = {.guard = PTHREAD_MUTEX_INITIALIZER};

static void count_lock(const pthread_mutex_t* mutex) {
  ++*(mutex == &shop.guard ? &counts.shop_locks : &counts.other_locks);
  counts.locks_held++;
}

NOINLINE void print_receipt(const char* text) {
  counts.receipts += strcmp(text, "Thank you, customer") == 0;
  counts.receipts_under_lock += counts.locks_held > 0;
  churn(PRINTING_STEPS);
}

static long till(int index) {
  long orders = 0;
  do {
    take_order(&shop, "customer", ITEMS, PRICE);
    orders++;
  } while (running());
  finished[index] = counts;
  return orders;
}

int main(int argc, char** argv) {
  struct worker pair[2] = {{"till-0", till}, {"till-1", till}};
  const long orders = run_pair(pair, seconds_to_run(argc, argv));
  print_count("wrong totals", (shop.orders != orders) + (shop.items != orders * ITEMS) +
                                  (shop.revenue != orders * PRICE) +
                                  (finished[0].receipts + finished[1].receipts != orders));
  print_count("locks on the shop", finished[0].shop_locks + finished[1].shop_locks);
  print_count("locks on other things", finished[0].other_locks + finished[1].other_locks);
  print_count("receipts printed under a lock",
              finished[0].receipts_under_lock + finished[1].receipts_under_lock);
}
