// A vector of bare counters on main's stack, captured by reference.
// cc: clang++ -std=c++20
// expect: false-sharing per_worker
#include <atomic>
#include <thread>
#include <vector>

#include "case.h"

int main() {
  std::vector<std::atomic<long>> per_worker(2);
  std::vector<std::jthread> workers;
  for (int id = 0; id < 2; id++) {
    workers.emplace_back([&per_worker, id] {
      for (long n = scaled(30'000'000); n > 0; n--) per_worker[id]++;
    });
  }
}
