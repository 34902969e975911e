// The monitor of an inflated lock, after JDK 17's ObjectMonitor: spin, queue, park. A release hands
// nothing over. It wakes one successor, which competes with newcomers.
#pragma once

#include "kernels/locks/parker.hpp"
#include "sim/hotspot/adaptive_spin.hpp"

namespace contend::kernels {

enum class Spin { None, Fixed, Adaptive };

// A thread's place in a monitor's queues. Its address is the thread's name to a monitor.
struct alignas(kApart) MonitorWaiter {
  uint64_t next = 0;
  Parker parker;

  uint64_t name() const { return reinterpret_cast<uint64_t>(this); }
  static MonitorWaiter& named(uint64_t name) { return *reinterpret_cast<MonitorWaiter*>(name); }
};

template <Spin Policy>
class alignas(kApart) ObjectMonitor {
 public:
  // For the inflating thread, before the monitor is published.
  void adopt(Machine auto& m, const MonitorWaiter& holder, uint64_t header) {
    m.write(header_, header);
    m.store(owner_, holder.name());
  }

  bool try_enter(Machine auto& m, const MonitorWaiter& self) {
    const uint64_t owner = m.cas(owner_, 0, self.name());
    if (owner == self.name()) m.write(recursions_, m.read(recursions_) + 1);
    return owner == 0 || owner == self.name();
  }

  void enter_contended(Machine auto& m, MonitorWaiter& self) {
    for (int spins = 0; spins < sim::hotspot::kSpinsBeforeFirstPark; ++spins) {
      if (spin(m, self) || try_lock(m, self)) return;
    }
    push_arrival(m, self);
    while (!try_lock(m, self)) {
      self.parker.park(m);
      if (try_lock(m, self) || spin(m, self)) break;
      resign_as_successor(m, self);
      m.fence(Fence::LockAdd);
    }
    unlink(m, self);
    resign_as_successor(m, self);
  }

  void exit(Machine auto& m, const MonitorWaiter& self) {
    if (const uint64_t recursions = m.read(recursions_); recursions != 0) {
      return m.write(recursions_, recursions - 1);
    }
    for (;;) {
      release(m);
      if ((m.load(entry_list_) | m.load(arrivals_)) == 0 || m.load(successor_) != 0) return;
      // Only an owner may touch the entry list. If another thread owns it now, waking is its job.
      if (m.cas(owner_, 0, self.name()) != 0) return;
      if (m.load(entry_list_) == 0) m.store(entry_list_, m.swap(arrivals_, 0));
      const uint64_t heir = m.load(entry_list_);
      if (heir == 0) continue;
      m.store(successor_, heir);
      release(m);
      return MonitorWaiter::named(heir).parker.unpark(m);
    }
  }

 private:
  using SpinOutcome = sim::hotspot::SpinOutcome;

  bool try_lock(Machine auto& m, const MonitorWaiter& self) {
    return m.load(owner_) == 0 && m.cas(owner_, 0, self.name()) == 0;
  }

  void release(Machine auto& m) {
    m.store(owner_, 0);
    m.fence(Fence::LockAdd);
  }

  // An owner wakes nobody while there is a successor, so one that resigns must try the lock again.
  bool resign_as_successor(Machine auto& m, const MonitorWaiter& self) {
    if (m.load(successor_) != self.name()) return false;
    m.store(successor_, 0);
    return true;
  }

  bool spin(Machine auto& m, const MonitorWaiter& self) {
    if constexpr (Policy == Spin::None) return false;
    uint64_t turns = 0;
    const SpinOutcome outcome =
        try_quickly(m, self, turns) ? SpinOutcome::Won : poll_owner(m, self, turns);
    m.count(Event::Spins, turns);
    if constexpr (Policy == Spin::Adaptive) {
      const uint64_t budget = m.load(spin_budget_);
      const uint64_t next = sim::hotspot::budget_after(outcome, budget);
      if (next != budget) m.store(spin_budget_, next);
    }
    const bool resigned = resign_as_successor(m, self);
    if (outcome == SpinOutcome::Won) return true;
    if (!resigned) return false;
    m.fence(Fence::LockAdd);
    return try_lock(m, self);
  }

  bool try_quickly(Machine auto& m, const MonitorWaiter& self, uint64_t& turns) {
    for (int tries = 0; tries < sim::hotspot::kQuickTries; ++tries, ++turns) {
      if (try_lock(m, self)) return true;
      m.pause();
    }
    return false;
  }

  SpinOutcome poll_owner(Machine auto& m, const MonitorWaiter& self, uint64_t& turns) {
    uint64_t first_owner = 0;
    for (uint64_t left = m.load(spin_budget_); left-- != 0; ++turns) {
      if (left % sim::hotspot::kTurnsPerPause == 0) m.pause();
      const uint64_t owner = m.load(owner_);
      if (owner == 0) {
        return m.cas(owner_, 0, self.name()) == 0 ? SpinOutcome::Won : SpinOutcome::Abandoned;
      }
      if (first_owner != 0 && owner != first_owner) return SpinOutcome::Abandoned;
      first_owner = owner;
      if (m.load(successor_) == 0) m.store(successor_, self.name());
    }
    return SpinOutcome::Exhausted;
  }

  void push_arrival(Machine auto& m, MonitorWaiter& self) {
    uint64_t newest = 0;
    do {
      newest = m.load(arrivals_);
      m.write(self.next, newest);
    } while (m.cas(arrivals_, newest, self.name()) != newest);
  }

  // By the new owner, which is usually first on the entry list. If it is still among the arrivals,
  // they all move to the end of the entry list, where no other thread can disturb them.
  void unlink(Machine auto& m, const MonitorWaiter& self) {
    uint64_t* link = &entry_list_;
    for (uint64_t waiter = 0; (waiter = m.load(*link)) != self.name();) {
      if (waiter == 0) {
        m.store(*link, m.swap(arrivals_, 0));
      } else {
        link = &MonitorWaiter::named(waiter).next;
      }
    }
    m.store(*link, m.read(self.next));
  }

  uint64_t header_ = 0;
  // HotSpot gives the owner a line of its own, so that spinners do not disturb the queues.
  alignas(kLineBytes) uint64_t owner_ = 0;
  alignas(kLineBytes) uint64_t recursions_ = 0;
  uint64_t entry_list_ = 0;
  uint64_t arrivals_ = 0;  // HotSpot's cxq: a stack, so the last to arrive wakes first
  uint64_t successor_ = 0;
  uint64_t spin_budget_ = sim::hotspot::kSpinLimit;
};

}  // namespace contend::kernels
