// pthread_mutex_t. The native machine calls the real one; the simulated machine follows the
// protocol of glibc 2.36, whose word is 0 (free), 1 (held) or 2 (held, perhaps with sleepers).
#pragma once

#include <pthread.h>

#include <algorithm>
#include <random>

#include "kernels/machine.hpp"

namespace contend::kernels {

enum class MutexKind { Normal, Adaptive };

template <MutexKind Kind>
class GlibcMutex {
 public:
  GlibcMutex() {
    if constexpr (Kind == MutexKind::Adaptive) real_ = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
  }

  template <Machine M>
  void lock(M& m) {
    if constexpr (M::kNative) {
      pthread_mutex_lock(&real_);
    } else {
      m.load(kind_);  // so a contended line arrives for reading first, and then for writing
      if (!try_lock(m)) Kind == MutexKind::Adaptive ? spin_then_sleep(m) : sleep_until_owner(m);
      m.store(owner_, m.thread() + 1);
      m.store(users_, m.load(users_) + 1);
    }
  }

  template <Machine M>
  void unlock(M& m) {
    if constexpr (M::kNative) {
      pthread_mutex_unlock(&real_);
    } else {
      m.load(kind_);
      m.store(owner_, 0);
      m.store(users_, m.load(users_) - 1);
      if (m.swap(word_, kFree) == kContended) m.futex_wake(word_, 1);
    }
  }

 private:
  static constexpr uint32_t kFree = 0;
  static constexpr uint32_t kHeld = 1;
  static constexpr uint32_t kContended = 2;
  static constexpr int kMostPauses = 100;  // the tunable glibc.pthread.mutex_spin_count
  static constexpr int kLongestBurst = 16;

  bool try_lock(Machine auto& m) { return m.cas(word_, kFree, kHeld) == kFree; }

  // A woken thread cannot know that it was the last, so it leaves the word at 2.
  void sleep_until_owner(Machine auto& m) {
    bool held = m.load(word_) == kContended;
    while (held || m.swap(word_, kContended) != kFree) {
      m.count(Event::Parks);
      m.futex_wait(word_, kContended);
      held = false;
    }
  }

  // The estimate moves towards what was just spent, so failure lengthens the next spin.
  void spin_then_sleep(Machine auto& m) {
    const int limit = std::min(kMostPauses, 2 * int(m.load(spins_)) + 10);
    const auto jitter = int(timestamps_());
    int spent = 0;
    for (int base = 1;; base = std::min(2 * base, kLongestBurst)) {
      const int burst = base + (jitter & (base - 1));
      spent += burst;
      if (spent >= limit) {
        if (!try_lock(m)) sleep_until_owner(m);
        break;
      }
      for (int i = 0; i < burst; ++i) m.pause();
      if (m.load(word_) == kFree && try_lock(m)) break;
    }
    const auto estimate = int(m.load(spins_));
    m.store(spins_, estimate + (spent - estimate) / 8);
  }

  pthread_mutex_t real_ = PTHREAD_MUTEX_INITIALIZER;
  alignas(kLineBytes) uint32_t word_ = kFree;
  uint32_t owner_ = 0;
  uint32_t users_ = 0;
  uint32_t kind_ = 0;
  uint32_t spins_ = 0;
  std::minstd_rand timestamps_;  // stands for the low bits of the time-stamp counter
};

}  // namespace contend::kernels
