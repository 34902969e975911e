// Locks that never sleep. They differ in what the waiters do to the lock's line, and in who is
// next.
#pragma once

#include "kernels/loop.hpp"

namespace contend::kernels {

// Every turn of every waiter takes the line for writing.
class TestAndSetLock {
 public:
  void lock(Machine auto& m) {
    spin_until(m, [&] { return m.swap(held_, 1) == 0; });
  }
  void unlock(Machine auto& m) { m.store(held_, 0); }

 private:
  uint64_t held_ = 0;
};

// Waiters share the line for reading until the lock looks free.
class TestAndTestAndSetLock {
 public:
  void lock(Machine auto& m) {
    spin_until(m, [&] { return m.load(held_) == 0 && m.swap(held_, 1) == 0; });
  }
  void unlock(Machine auto& m) { m.store(held_, 0); }

 private:
  uint64_t held_ = 0;
};

// First come, first served. Each release still disturbs every waiter.
class TicketLock {
 public:
  void lock(Machine auto& m) {
    const uint64_t ticket = m.fetch_add(next_, 1);
    spin_until(m, [&] { return m.load(serving_) == ticket; });
  }
  void unlock(Machine auto& m) { m.store(serving_, m.load(serving_) + 1); }

 private:
  uint64_t next_ = 0;
  uint64_t serving_ = 0;
};

// Mellor-Crummey and Scott's queue: each waiter spins on a line of its own.
class McsLock {
 public:
  explicit McsLock(Setup& setup) : nodes_(setup.allocate<Node>(setup.threads())) {}

  void lock(Machine auto& m) {
    Node& mine = nodes_[m.thread()];
    m.store(mine.next, kNobody);
    const uint64_t ahead = m.swap(tail_, m.thread());
    if (ahead == kNobody) return;
    m.store(mine.waiting, 1);
    m.store(nodes_[ahead].next, m.thread());
    spin_until(m, [&] { return m.load(mine.waiting) == 0; });
  }

  void unlock(Machine auto& m) {
    const uint64_t self = m.thread();
    uint64_t behind = m.load(nodes_[self].next);
    if (behind == kNobody) {
      if (m.cas(tail_, self, kNobody) == self) return;
      spin_until(m, [&] { return (behind = m.load(nodes_[self].next)) != kNobody; });
    }
    m.store(nodes_[behind].waiting, 0);
  }

 private:
  static constexpr uint64_t kNobody = ~uint64_t{0};
  struct alignas(kApart) Node {
    uint64_t next;
    uint64_t waiting;
  };

  std::span<Node> nodes_;
  alignas(kApart) uint64_t tail_ = kNobody;
};

}  // namespace contend::kernels
