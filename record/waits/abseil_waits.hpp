// Tells Abseil's waits apart. Its Mutex, CondVar and Notification all sleep on one word of the
// thread's own, mostly in the same functions, but each describes its wait in a record on the stack.
#pragma once

#include "model/locks.hpp"

namespace contend::locks {

// Mutex or Condition, or Unknown when the stack has no such record.
WaitKind abseil_wait_kind(const FutexCall& call, const ThreadState& state);

}  // namespace contend::locks
