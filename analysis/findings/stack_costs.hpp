// A report's costs by stack: what flame graphs and other profilers take.
#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"

namespace contend {

// Holders are blamed for the same time that waiters lose, so the two must not be added.
enum class CostKind { ContendedCpu, LockWait, LockHolder, OtherWait };

struct StackCost {
  CostKind kind;
  std::string subject;  // the field or the lock
  Stack stack;
  uint64_t value = 0;
};

struct StackCosts {
  uint64_t duration_ns = 0;
  bool cpu_in_ns = true;  // or else in samples, from a source without a timer
  std::vector<StackCost> costs;
};

StackCosts costs_by_stack(const Recording& recording, const Report& report);

}  // namespace contend
