// The Machine that is this CPU: every operation inlines to the bare instruction.
#pragma once

#include <type_traits>

#include "kernels/machine.hpp"
#include "kernels/native/instructions.hpp"
#include "kernels/native/system_calls.hpp"

namespace contend::kernels {

struct ThreadCounts {
  EventCounts events{};
  uint64_t futex_calls = 0;
};

template <bool Counting>
class NativeMachine {
  template <typename T>
  using Value = std::type_identity_t<T>;

 public:
  static constexpr bool kNative = true;

  explicit NativeMachine(int thread) : thread_(thread) {}
  const ThreadCounts& counts() const { return counts_; }
  int thread() const { return thread_; }

  template <typename T>
  T load(const T& word) {
    return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
  }
  template <typename T>
  void store(T& word, Value<T> value) {
    __atomic_store_n(&word, value, __ATOMIC_RELEASE);
  }
  template <typename T>
  T read(const T& word) {
    return static_cast<const volatile T&>(word);
  }
  template <typename T>
  void write(T& word, Value<T> value) {
    static_cast<volatile T&>(word) = value;
  }

  template <typename T>
  T cas(T& word, Value<T> expected, Value<T> desired) {
    return __sync_val_compare_and_swap(&word, expected, desired);
  }
  template <typename T>
  T swap(T& word, Value<T> value) {
    return __atomic_exchange_n(&word, value, __ATOMIC_SEQ_CST);
  }
  template <typename T>
  T fetch_add(T& word, Value<T> value) {
    return __atomic_fetch_add(&word, value, __ATOMIC_SEQ_CST);
  }
  template <typename T>
  bool test_and_set(T& word) {
    return (__atomic_fetch_or(&word, 1, __ATOMIC_SEQ_CST) & 1) != 0;
  }

  void fence(Fence kind) { isa::fence(kind); }
  void pause() { isa::pause(); }
  void work(Work amount) { isa::dependent_steps(chain_, amount.steps); }

  bool futex_wait(uint32_t& word, uint32_t expected, uint64_t timeout_ns = 0) {
    ++counts_.futex_calls;
    return native_futex_wait(word, expected, timeout_ns);
  }
  int futex_wake(uint32_t& word, int waiters) {
    ++counts_.futex_calls;
    return native_futex_wake(word, waiters);
  }
  void yield() { native_yield(); }

  void count(Event event, uint64_t times = 1) { counts_.events[size_t(event)] += times; }
  static constexpr bool counting() { return Counting; }

 private:
  int thread_;
  ThreadCounts counts_;
  uint64_t chain_ = 1;  // carried from one work() to the next, so that they cannot overlap
};

static_assert(Machine<NativeMachine<false>>);

}  // namespace contend::kernels
