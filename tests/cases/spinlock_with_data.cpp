// A lock and what it guards, though each thread updates a field of its own under it.
// expect: true-sharing Account busy
#include <atomic>
#include <thread>

#include "case.h"

struct alignas(64) Account {
  std::atomic_flag busy;
  long deposits = 0;
  long withdrawals = 0;
};

NOINLINE void post(Account& account, long& total, long count) {
  while (count-- > 0) {
    while (account.busy.test_and_set(std::memory_order_acquire)) {
    }
    total++;
    account.busy.clear(std::memory_order_release);
  }
}

int main() {
  auto* account = new Account;
  std::jthread teller([=] { post(*account, account->deposits, scaled(10'000'000)); });
  std::jthread machine([=] { post(*account, account->withdrawals, scaled(10'000'000)); });
}
