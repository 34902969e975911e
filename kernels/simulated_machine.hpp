// The Machine that is a thread of the timed simulator.
#pragma once

#include "kernels/machine.hpp"
#include "sim/timed/thread.hpp"

namespace contend::kernels {

class SimulatedMachine {
 public:
  static constexpr bool kNative = false;

  SimulatedMachine(sim::Thread& thread, EventCounts& events, bool counting)
      : thread_(thread), events_(events), counting_(counting) {}
  int thread() const { return thread_.thread(); }

  auto load(const auto& word) { return thread_.load(word); }
  void store(auto& word, auto value) { thread_.store(word, value); }
  auto read(const auto& word) { return thread_.load(word); }
  void write(auto& word, auto value) { thread_.store(word, value); }

  auto cas(auto& word, auto expected, auto desired) { return thread_.cas(word, expected, desired); }
  auto swap(auto& word, auto value) { return thread_.swap(word, value); }
  auto fetch_add(auto& word, auto value) { return thread_.fetch_add(word, value); }
  bool test_and_set(auto& word) { return thread_.test_and_set(word); }
  uint64_t load_linked(const uint64_t& word) { return thread_.load_linked(word); }
  bool store_conditional(uint64_t& word, uint64_t value) {
    return thread_.store_conditional(word, value);
  }

  void fence(Fence kind) { thread_.fence(kind); }
  void pause() { thread_.pause(); }
  void work(Work amount) { thread_.work(amount.ns); }

  bool futex_wait(uint32_t& word, uint32_t expected, uint64_t timeout_ns = 0) {
    return thread_.futex_wait(word, expected, timeout_ns);
  }
  int futex_wake(uint32_t& word, int waiters) { return thread_.futex_wake(word, waiters); }
  void yield() { thread_.yield(); }

  void count(Event event, uint64_t times = 1) { events_[size_t(event)] += times; }
  bool counting() const { return counting_; }

 private:
  sim::Thread& thread_;
  EventCounts& events_;
  bool counting_;
};

static_assert(Machine<SimulatedMachine>);

}  // namespace contend::kernels
