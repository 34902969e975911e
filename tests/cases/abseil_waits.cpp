// Abseil waits for conditions in the same functions as for a mutex. The fix removes the contention.
// flags: -Wl,--no-as-needed -labsl_synchronization -labsl_time
// expect: lock
// expect: waiter look_up
// expect: holder rebuild
// fixed: no-locks
#include <absl/synchronization/blocking_counter.h>
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>
#include <unistd.h>

#include <thread>
#include <vector>

#include "case.h"

absl::Mutex table_guard;

NOINLINE void rebuild() {
#ifndef FIXED
  const absl::MutexLock lock(&table_guard);
#endif
  usleep(4000);
}
NOINLINE void look_up() {
  const absl::ReaderMutexLock lock(&table_guard);
  churn(1, 1000);
}

int main() {
  absl::Notification finished;
  absl::BlockingCounter remaining(1);
  absl::Mutex guard;
  absl::CondVar changed;
  bool over = false;

  std::vector<std::jthread> threads;
  threads.emplace_back([&] { finished.WaitForNotification(); });
  threads.emplace_back([&] { remaining.Wait(); });
  threads.emplace_back([&] { const absl::MutexLock lock(&guard, absl::Condition(&over)); });
  threads.emplace_back([&] {
    const absl::MutexLock lock(&guard);
    guard.Await(absl::Condition(&over));
  });
  threads.emplace_back([&] {
    const absl::MutexLock lock(&guard);
    while (!over) changed.Wait(&guard);
  });
  // This one's word serves both kinds of wait.
  threads.emplace_back([&] {
    while (!finished.WaitForNotificationWithTimeout(absl::Milliseconds(3))) look_up();
  });

  for (int i = 0; i < 50; i++, usleep(1000)) rebuild();
  finished.Notify();
  remaining.DecrementCount();
  const absl::MutexLock lock(&guard);
  over = true;
  changed.Signal();
}
