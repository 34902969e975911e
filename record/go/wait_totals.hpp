// Sums of the goroutines' waits in one process, by lock and stack.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "model/locks.hpp"

namespace contend::go {

struct LockId {
  uint64_t address = 0;
  WaitKind kind = WaitKind::Unknown;
  // Once there are too many locks, new ones have no address and go by where they are waited for.
  StackId place{};

  auto operator<=>(const LockId&) const = default;
};

// The numbers are not whole where they stand for time in which the probes were out.
struct StackWaits {
  double wait_ns = 0;
  double waits = 0;  // that ended; for a holder, that it ended
  uint64_t samples = 0;
};

struct LockWaits {
  std::map<StackId, StackWaits> waiters;
  std::map<StackId, StackWaits> holders;
  std::map<uint64_t, uint64_t> lengths;  // how many waits, by the least length of their bucket
  uint64_t max_ns = 0;

  void add_length(uint64_t wait_ns);
  // `renumber` gives the ids here of the other's stacks.
  void add(const LockWaits& other,
           const std::function<StackId(StackId)>& renumber = std::identity());
  std::vector<WaitBucket> histogram() const;
};

struct WaitTotals {
  static constexpr size_t kMostLocks = 20'000;

  std::map<LockId, LockWaits> locks;

  LockWaits& of(const LockId& lock, StackId waiter);
  void add(const WaitTotals& seen);
  // Adds what so many times their time would have had.
  void extrapolate(const WaitTotals& seen, double factor);
};

}  // namespace contend::go
