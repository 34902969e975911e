// Two unrelated allocations on one line, each updated by a thread of its own.
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <thread>

__attribute__((noinline)) std::atomic<long>* open_session() {
  return std::make_unique<std::atomic<long>>().release();
}
__attribute__((noinline)) std::atomic<long>* start_timer() { return new std::atomic<long>[2](); }

void bump(std::atomic<long>* counter) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(700);
  while (std::chrono::steady_clock::now() < end) {
    for (int i = 0; i < 10'000; i++) ++*counter;
  }
}

int main() {
  auto* session = open_session();
  auto* timer = start_timer();
  while (std::uintptr_t(session) / 64 != std::uintptr_t(timer) / 64) {
    start_timer();
    session = open_session();
    timer = start_timer();
  }
  std::jthread first(bump, session);
  std::jthread second(bump, timer);
}
