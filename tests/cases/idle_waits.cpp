// Every standard way to sleep that is not a lock.
// expect: no-locks
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "case.h"

int main() {
  pthread_barrier_t rounds;
  pthread_barrier_init(&rounds, nullptr, 2);
  sem_t tokens;
  sem_init(&tokens, 0, 0);
  std::barrier phases(2);
  std::latch ready(2);
  std::atomic<int> state = 2;  // the value that a mutex sleeps on
  std::promise<void> promise;
  std::shared_mutex guard;
  std::condition_variable_any changed;
  bool over = false;
  std::once_flag once;

  std::vector<std::jthread> threads;
  threads.emplace_back([&] {
    for (int i = 0; i < 3; i++) pthread_barrier_wait(&rounds);
  });
  threads.emplace_back([&] { sem_wait(&tokens); });
  threads.emplace_back([&] { phases.arrive_and_wait(); });
  threads.emplace_back([&] { ready.wait(); });
  threads.emplace_back([&] { state.wait(2); });
  threads.emplace_back([future = promise.get_future()] { future.wait(); });
  threads.emplace_back([&] {
    std::unique_lock lock(guard);
    changed.wait(lock, [&] { return over; });
  });
  for (int i = 0; i < 2; i++) threads.emplace_back([&] { std::call_once(once, usleep, 60'000); });

  for (int i = 0; i < 3; i++) {
    usleep(40'000);
    pthread_barrier_wait(&rounds);
  }
  sem_post(&tokens);
  phases.arrive_and_wait();
  ready.count_down(2);
  state = 0;
  state.notify_all();
  promise.set_value();
  {
    const std::lock_guard lock(guard);
    over = true;
  }
  changed.notify_all();
}
