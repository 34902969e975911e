// Padded counters that a third thread adds up every millisecond.
// expect: clean
#include <atomic>
#include <chrono>
#include <thread>

#include "case.h"

struct LINE_START Counter {
  std::atomic<long> value{0};
};
Counter counters[2];

void* count(void* id) {
  for (long n = scaled(120'000'000); n > 0; n--) counters[long(id)].value++;
  return nullptr;
}

int main() {
  std::jthread monitor([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      churn(counters[0].value + counters[1].value, 1);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
  run_pair(count, count);
}
