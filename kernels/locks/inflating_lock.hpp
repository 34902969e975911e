// A working, re-entrant lock in the style of JDK 17: biased, thin, then inflated. Every decision
// comes from sim/hotspot/transitions.hpp; this file makes each one atomic.
#pragma once

#include <array>
#include <optional>

#include "kernels/locks/handshake.hpp"
#include "kernels/locks/object_monitor.hpp"
#include "kernels/locks/spin_locks.hpp"
#include "sim/hotspot/transitions.hpp"

namespace contend::kernels {

enum class Biasing {
  Off,
  On,
  WithoutBulk,  // every bias is revoked singly, however many there have been
};

// The threads of a JVM and one class of objects. A thread calls attach() before it touches an
// object, detach() at its end, and poll() in any loop of its own that waits for another thread.
template <Biasing Bias, Spin Spinning = Spin::Adaptive>
class JavaLocks {
  using MarkWord = sim::hotspot::MarkWord;
  using Monitor = ObjectMonitor<Spinning>;
  static constexpr bool kBiasing = Bias != Biasing::Off;

 public:
  static constexpr int kDeepestNesting = 4;

  struct alignas(kApart) Object {
    uint64_t mark = (kBiasing ? MarkWord::biasable() : MarkWord::unlocked()).bits();
    uint64_t field = 0;
    Monitor spare_monitor;  // set aside so that inflation need not allocate
  };

  explicit JavaLocks(Setup& setup) : threads_(setup.allocate<Thread>(setup.threads())) {}

  void attach(Machine auto& m) {
    if constexpr (kBiasing) current(m).handshake.become_running(m);
  }
  void detach(Machine auto& m) {
    if constexpr (kBiasing) current(m).handshake.become_safe(m);
  }
  void poll(Machine auto& m) {
    if constexpr (kBiasing) current(m).handshake.poll(m);
  }

  // Makes an object that no thread is using new again.
  void reallocate(Machine auto& m, Object& object) { m.store(object.mark, prototype(m).bits()); }

  // `depth` is the number of blocks that the thread is already inside, which picks the lock record.
  void enter(Machine auto& m, Object& object, int depth = 0) {
    poll(m);
    LockRecord& record = current(m).records[depth];
    while (!try_enter(m, object, record)) {
    }
    if constexpr (kBiasing) m.write(record.object, address_of(object));
  }

  void exit(Machine auto& m, Object& object, int depth = 0) {
    using enum sim::hotspot::ExitAction;
    LockRecord& record = current(m).records[depth];
    if constexpr (kBiasing) m.write(record.object, 0);
    const uint64_t displaced = m.read(record.displaced);
    for (;;) {
      const MarkWord mark = stable_mark(m, object);
      switch (on_exit(mark, displaced == kRecursive)) {
        case KeepBias:
        case Unwind: return;
        case UnlockThin:
          if (replace(m, object, mark, MarkWord(displaced))) return;
          break;
        case ExitMonitor: return at<Monitor>(mark.address()).exit(m, current(m).waiter);
      }
    }
  }

 private:
  // What a lock record holds in place of a header.
  static constexpr uint64_t kRecursive = 0;
  static constexpr uint64_t kInMonitor = 3;

  struct LockRecord {
    uint64_t displaced;
    uint64_t object;
  };
  struct alignas(kApart) Thread {
    std::array<LockRecord, kDeepestNesting> records;
    alignas(kLineBytes) Handshake handshake;
    MonitorWaiter waiter;
  };

  static uint64_t address_of(const auto& thing) { return reinterpret_cast<uint64_t>(&thing); }
  template <typename T>
  static T& at(uint64_t address) {
    return *reinterpret_cast<T*>(address);
  }
  static uint64_t bias_id(Machine auto& m) { return m.thread() + 1; }
  Thread& current(Machine auto& m) { return threads_[m.thread()]; }
  Thread& thin_holder(MarkWord mark) {
    return threads_[(mark.address() - address_of(threads_.front())) / sizeof(Thread)];
  }

  MarkWord prototype(Machine auto& m) {
    return kBiasing ? MarkWord(m.load(prototype_)) : MarkWord::unlocked();
  }
  static bool replace(Machine auto& m, Object& object, MarkWord from, MarkWord to) {
    return m.cas(object.mark, from.bits(), to.bits()) == from.bits();
  }
  static MarkWord stable_mark(Machine auto& m, const Object& object) {
    MarkWord mark(m.load(object.mark));
    if (mark != MarkWord::inflating()) [[likely]]
      return mark;
    spin_until(m, [&] { return (mark = MarkWord(m.load(object.mark))) != MarkWord::inflating(); });
    return mark;
  }

  // False when the word has changed, by this thread's doing or another's, and needs another look.
  bool try_enter(Machine auto& m, Object& object, LockRecord& record) {
    using enum sim::hotspot::EnterAction;
    const MarkWord mark = stable_mark(m, object);
    const MarkWord of_class = prototype(m);
    const bool on_own_stack = mark.address() - address_of(current(m)) < sizeof(Thread);
    switch (on_enter(mark, of_class, bias_id(m), on_own_stack)) {
      case UseBias: return true;
      case TakeBias: return replace(m, object, mark, of_class.biased_to(bias_id(m)));
      case DropBias: replace(m, object, mark, MarkWord::unlocked()); return false;
      case RevokeBias: revoke(m, object); return false;
      case LockThin:
        m.write(record.displaced, mark.bits());
        return replace(m, object, mark, MarkWord::thin(address_of(record)));
      case Recurse: m.write(record.displaced, kRecursive); return true;
      case Inflate: inflate(m, object, mark); return false;
      case EnterMonitor: break;
    }
    enter_monitor(m, at<Monitor>(mark.address()));
    m.write(record.displaced, kInMonitor);
    return true;
  }

  // While the word says "inflating" its holder cannot leave, so its lock record can be read.
  void inflate(Machine auto& m, Object& object, MarkWord thin) {
    if (!replace(m, object, thin, MarkWord::inflating())) return;
    const uint64_t header = m.read(at<LockRecord>(thin.address()).displaced);
    object.spare_monitor.adopt(m, thin_holder(thin).waiter, header);
    m.store(object.mark, MarkWord::inflated(address_of(object.spare_monitor)).bits());
    m.count(Event::Inflations);
  }

  void enter_monitor(Machine auto& m, Monitor& monitor) {
    if (monitor.try_enter(m, current(m).waiter)) return;
    detach(m);
    monitor.enter_contended(m, current(m).waiter);
    attach(m);
  }

  // The revoker is safe throughout, because its target may be queueing to revoke one of its biases.
  void revoke(Machine auto& m, Object& object) {
    detach(m);
    revoking_.lock(m);
    if (const MarkWord mark(m.load(object.mark)); has_live_bias(mark, prototype(m))) {
      using sim::hotspot::Revocation;
      // A run is far shorter than the count's decay time, so the clock stands still.
      const Revocation revocation = Bias == Biasing::On ? revocations_.add(0) : Revocation::Single;
      const std::span<Thread> owner = threads_.subspan(mark.bias_owner() - 1, 1);
      const std::span<Thread> stopped = revocation == Revocation::Single ? owner : threads_;
      for (Thread& thread : stopped) thread.handshake.request_stop(m);
      for (Thread& thread : stopped) thread.handshake.await_stop(m);
      m.store(object.mark, sim::hotspot::after_revocation(fix_records(m, owner[0], object)).bits());
      if (revocation != Revocation::Single) revoke_in_bulk(m, revocation);
      for (Thread& thread : stopped) thread.handshake.resume(m);
      m.count(Event::Revocations);
    }
    revoking_.unlock(m);
    attach(m);
  }

  void revoke_in_bulk(Machine auto& m, sim::hotspot::Revocation revocation) {
    const MarkWord of_class = prototype_after(revocation, prototype(m));
    m.store(prototype_, of_class.bits());
    for (Thread& thread : threads_) {
      for (LockRecord& record : thread.records) {
        const uint64_t held = m.read(record.object);
        if (held == 0) continue;
        Object& object = at<Object>(held);
        const MarkWord mark(m.load(object.mark));
        if (!mark.has_bias_pattern()) continue;
        m.store(object.mark,
                held_after_bulk(mark, of_class, *fix_records(m, thread, object)).bits());
      }
    }
  }

  // Fills in a stopped thread's records as for a thin lock, and returns the oldest.
  static std::optional<uint64_t> fix_records(Machine auto& m, Thread& thread,
                                             const Object& object) {
    std::optional<uint64_t> oldest;
    for (LockRecord& record : thread.records) {
      if (m.read(record.object) != address_of(object)) continue;
      m.write(record.displaced, oldest ? kRecursive : MarkWord::unlocked().bits());
      if (!oldest) oldest = address_of(record);
    }
    return oldest;
  }

  std::span<Thread> threads_;
  uint64_t prototype_ = MarkWord::biasable().bits();
  alignas(kApart) TestAndTestAndSetLock revoking_;
  sim::hotspot::RevocationCount revocations_;  // guarded by revoking_
};

// One object of its own class, as a plain lock.
template <Biasing Bias, Spin Spinning = Spin::Adaptive>
class InflatingLock : public JavaLocks<Bias, Spinning> {
 public:
  using JavaLocks<Bias, Spinning>::JavaLocks;
  void lock(Machine auto& m) { this->enter(m, object_); }
  void unlock(Machine auto& m) { this->exit(m, object_); }

 private:
  typename JavaLocks<Bias, Spinning>::Object object_;
};

}  // namespace contend::kernels
