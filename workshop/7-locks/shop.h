// A shop's books, written as Java often is: every small method is synchronized, and the receipt is
// built in a buffer that locks, like StringBuffer.
#include <pthread.h>
#include <string.h>

void print_receipt(const char* text);  // slow, and safe to call from several threads at once

struct shop {
  pthread_mutex_t guard;  // of the three totals
  long orders;
  long items;
  long revenue;
};

struct text_buffer {
  pthread_mutex_t guard;
  char text[128];
};

static inline void buffer_append(struct text_buffer* buffer, const char* text) {
  pthread_mutex_lock(&buffer->guard);
  strncat(buffer->text, text, sizeof(buffer->text) - strlen(buffer->text) - 1);
  pthread_mutex_unlock(&buffer->guard);
}

static inline void count_order(struct shop* shop) {
  pthread_mutex_lock(&shop->guard);
  shop->orders++;
  pthread_mutex_unlock(&shop->guard);
}

static inline void count_items(struct shop* shop, long items) {
  pthread_mutex_lock(&shop->guard);
  shop->items += items;
  pthread_mutex_unlock(&shop->guard);
}

static inline void take_payment(struct shop* shop, const char* customer, long price) {
  pthread_mutex_lock(&shop->guard);
  shop->revenue += price;
  struct text_buffer receipt = {.guard = PTHREAD_MUTEX_INITIALIZER};
  buffer_append(&receipt, "Thank you, ");
  buffer_append(&receipt, customer);
  print_receipt(receipt.text);
  pthread_mutex_unlock(&shop->guard);
}

static inline void take_order(struct shop* shop, const char* customer, long items, long price) {
  count_order(shop);
  count_items(shop, items);
  take_payment(shop, customer, price);
}
