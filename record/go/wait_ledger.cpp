#include "record/go/wait_ledger.hpp"

#include <algorithm>
#include <utility>

namespace contend::go {

void WaitLedger::open(uint64_t start_ns) {
  *this = {};
  start_ns_ = start_ns;
}

void WaitLedger::leave_queue(Entry& entry, State state) {
  if (!is_queued(std::exchange(entry.state, state))) return;
  const auto queue = queues_.find(entry.wait.lock);
  if (--queue->second.length == 0) queues_.erase(queue);
}

void WaitLedger::forget(uint64_t goroutine) {
  if (auto known = entries_.extract(goroutine)) leave_queue(known.mapped(), State::NotParked);
}

void WaitLedger::begin(uint64_t goroutine, const Wait& wait) {
  forget(goroutine);
  Entry& entry = entries_[goroutine] = {wait, State::Unchecked, std::max(wait.since_ns, start_ns_)};
  entry.wait.since_ns = entry.counted_ns;
  ++queues_[wait.lock].length;
}

void WaitLedger::adopt(uint64_t goroutine, const Wait& wait) {
  begin(goroutine, wait);
  confirm(goroutine);
}

void WaitLedger::confirm(uint64_t goroutine) {
  const auto known = entries_.find(goroutine);
  if (known != entries_.end() && !is_queued(std::exchange(known->second.state, State::Parked)))
    ++queues_[known->second.wait.lock].length;
}

LockWaits& WaitLedger::count_until(Entry& entry, uint64_t time_ns) {
  LockWaits& sums = totals_.of(entry.wait.lock, entry.wait.stack);
  const uint64_t until_ns = std::max(time_ns, entry.counted_ns);
  sums.waiters[entry.wait.stack].wait_ns +=
      double(until_ns - std::exchange(entry.counted_ns, until_ns));
  sums.max_ns = std::max(sums.max_ns, until_ns - entry.wait.since_ns);
  return sums;
}

// A goroutine that is woken twice lost the semaphore to a newcomer in between, and has waited on.
void WaitLedger::wake(uint64_t goroutine, uint64_t time_ns, const std::function<StackId()>& waker) {
  const auto known = entries_.find(goroutine);
  if (known == entries_.end()) return;
  Entry& entry = known->second;
  time_ns = std::max(time_ns, entry.counted_ns);
  // The waker is blamed for what the whole queue has waited since the one before it.
  Queue alone{1};
  const auto queued = queues_.find(entry.wait.lock);
  Queue& queue = queued != queues_.end() ? queued->second : alone;
  const uint64_t from_ns = std::clamp(queue.last_wake_ns, entry.counted_ns, time_ns);
  queue.last_wake_ns = time_ns;

  LockWaits& sums = count_until(entry, time_ns);
  if (is_lock(entry.wait.lock.kind)) {
    StackWaits& holder = sums.holders[waker()];
    holder.wait_ns += double(time_ns - from_ns) * double(queue.length);
    ++holder.samples;
  }
  if (entry.state != State::Woken) {
    StackWaits& waiter = sums.waiters[entry.wait.stack];
    ++waiter.waits;
    ++waiter.samples;
    sums.add_length(time_ns - entry.wait.since_ns);
  }
  leave_queue(entry, State::Woken);
}

void WaitLedger::check(uint64_t before_ns, size_t most, const ParkedTest& is_parked) {
  // Go reuses the records of goroutines, so only a program with very many comes to this.
  constexpr size_t kMostEntries = 100'000;
  if (entries_.size() > kMostEntries)
    std::erase_if(entries_, [](const auto& each) { return !is_queued(each.second.state); });
  for (auto& [goroutine, entry] : entries_) {
    if (entry.state != State::Unchecked || entry.wait.since_ns >= before_ns) continue;
    if (most-- == 0) return;
    // Its wake may be on its way, so the entry stays.
    if (is_parked(goroutine)) {
      entry.state = State::Parked;
    } else {
      leave_queue(entry, State::NotParked);
    }
  }
}

std::vector<Wait> WaitLedger::settle(uint64_t time_ns) {
  std::vector<Wait> waiting;
  for (auto& [goroutine, entry] : entries_) {
    if (entry.state != State::Parked || entry.wait.since_ns >= time_ns) continue;
    count_until(entry, time_ns);
    waiting.push_back(entry.wait);
  }
  return waiting;
}

WaitTotals WaitLedger::take_totals() { return std::exchange(totals_, {}); }

}  // namespace contend::go
