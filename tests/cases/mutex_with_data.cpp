// Inside glibc a mutex has words that are only read. That does not make it false sharing.
// expect: true-sharing inventory
#include <mutex>

#include "case.h"

struct LINE_START {
  std::mutex guard;
  long items = 0;
} inventory;

void* restock(void*) {
  for (long n = scaled(8'000'000); n > 0; n--) {
    const std::lock_guard lock(inventory.guard);
    inventory.items++;
  }
  return nullptr;
}

int main() { run_pair(restock, restock); }
