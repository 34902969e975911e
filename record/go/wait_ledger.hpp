// Pairs each goroutine's coming to wait with its being woken, and blames the waker.
//
// A wait is what Go's block profile calls one: it ends when the goroutine is made ready, and not
// when it runs. A goroutine that comes to wait may find the semaphore free, and is never woken.
#pragma once

#include <functional>
#include <unordered_map>

#include "record/go/wait_totals.hpp"

namespace contend::go {

struct Wait {
  LockId lock;
  StackId stack{};
  uint64_t since_ns = 0;
};

class WaitLedger {
 public:
  using ParkedTest = std::function<bool(uint64_t goroutine)>;

  // Starts afresh. Nothing before that time counts.
  void open(uint64_t start_ns);
  void begin(uint64_t goroutine, const Wait& wait);
  bool knows(uint64_t goroutine) const { return entries_.contains(goroutine); }
  // For a goroutine that is known to be parked.
  void adopt(uint64_t goroutine, const Wait& wait);
  // For one that comes to wait for something of no interest.
  void forget(uint64_t goroutine);
  void wake(uint64_t goroutine, uint64_t time_ns, const std::function<StackId()>& waker);

  // Asks, once for each wait that began before that time, whether it is a real one.
  void check(uint64_t before_ns, size_t most, const ParkedTest& is_parked);
  // The goroutine is in the runtime's queue, even if it has been woken before.
  void confirm(uint64_t goroutine);
  // Counts the real waits up to that time, and returns them. They may go on from there.
  std::vector<Wait> settle(uint64_t time_ns);
  WaitTotals take_totals();

 private:
  enum class State : uint8_t { Unchecked, Parked, NotParked, Woken };
  struct Entry {
    Wait wait;
    State state;
    uint64_t counted_ns;  // until when
  };
  struct Queue {
    uint64_t length = 0;
    uint64_t last_wake_ns = 0;
  };

  static bool is_queued(State state) { return state <= State::Parked; }
  void leave_queue(Entry& entry, State state);
  LockWaits& count_until(Entry& entry, uint64_t time_ns);

  uint64_t start_ns_ = 0;
  std::unordered_map<uint64_t, Entry> entries_;  // by goroutine
  std::map<LockId, Queue> queues_;
  WaitTotals totals_;
};

}  // namespace contend::go
