// Members of two base classes meet in one object, held by a shared_ptr in each lambda.
// flags: -O3 -flto
// expect: false-sharing Channel produced consumed
#include <atomic>
#include <memory>
#include <thread>

#include "case.h"

struct Producer {
  std::atomic<long> produced{0};
  void produce() { produced.fetch_add(1, std::memory_order_relaxed); }
};
struct Consumer {
  std::atomic<long> consumed{0};
  void consume() { consumed.fetch_add(1, std::memory_order_relaxed); }
};
struct alignas(64) Channel : Producer, Consumer {};

int main() {
  auto channel = std::make_shared<Channel>();
  std::jthread writer([channel] {
    for (long n = scaled(30'000'000); n > 0; n--) channel->produce();
  });
  std::jthread reader([channel] {
    for (long n = scaled(30'000'000); n > 0; n--) channel->consume();
  });
}
