// A sleeping lock with a first-in, first-out queue, in the manner of Java's ReentrantLock.
#pragma once

#include "kernels/locks/parker.hpp"
#include "kernels/setup.hpp"

namespace contend::kernels {

enum class Admission {
  Fair,     // a newcomer queues if anyone else has, even though the lock is free
  Barging,  // a newcomer may take the lock while the head of the queue is waking up
};

template <Admission Policy>
class QueuedLock {
 public:
  explicit QueuedLock(Setup& setup) : places_(setup.allocate<Place>(setup.threads())) {}

  void lock(Machine auto& m) {
    const bool may_try = Policy == Admission::Barging || m.load(head_) == m.load(tail_);
    if (may_try && try_lock(m)) return;
    const uint64_t ticket = m.fetch_add(tail_, 1);
    while (m.load(head_) != ticket || !try_lock(m)) parker(ticket).park(m);
    m.store(head_, ticket + 1);
  }

  void unlock(Machine auto& m) {
    m.swap(held_, 0);  // also the fence between releasing and looking for sleepers
    const uint64_t first = m.load(head_);
    if (first != m.load(tail_)) parker(first).unpark(m);
  }

 private:
  struct alignas(kApart) Place {
    Parker parker;
  };

  bool try_lock(Machine auto& m) { return m.cas(held_, 0, 1) == 0; }
  // The queue is never longer than there are threads, so no two sleepers share a place.
  Parker& parker(uint64_t ticket) { return places_[ticket % places_.size()].parker; }

  std::span<Place> places_;
  alignas(kApart) uint64_t held_ = 0;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
};

}  // namespace contend::kernels
