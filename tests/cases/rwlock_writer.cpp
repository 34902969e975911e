// Readers and a writer sleep on different words of one rwlock.
// expect: lock Catalog access
// expect: waiter look_up
// expect: holder reindex
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "case.h"

struct Catalog {
  long version = 0;
  std::shared_mutex access;
};

NOINLINE void reindex(Catalog& catalog) {
  std::unique_lock lock(catalog.access);
  usleep(3000);
  catalog.version++;
}
NOINLINE long look_up(Catalog& catalog) {
  std::shared_lock lock(catalog.access);
  return churn(catalog.version, 20'000);
}

int main() {
  auto* catalog = new Catalog;
  std::atomic<bool> done{false};
  std::vector<std::jthread> readers;
  for (int i = 0; i < 3; i++) {
    readers.emplace_back([&] {
      for (; !done; usleep(200)) look_up(*catalog);
    });
  }
  for (int i = 0; i < 60; i++, usleep(500)) reindex(*catalog);
  done = true;
}
