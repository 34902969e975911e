// Reads what one futex call says of its word: by the operation, the value and the memory around it.
#pragma once

#include "model/locks.hpp"

namespace contend::locks {

using NearbyWords = decltype(FutexSample::nearby);

struct CallEvidence {
  WaitKind kind = WaitKind::Unknown;
  // The operation or a known library's layout says so. Otherwise only the value does.
  bool by_layout = false;
  bool per_thread_word = false;  // the address names the waiting thread, not the lock
  uint32_t value = 0;            // that a waiter slept on, or that a release left in the word
  FutexVerb verb = FutexVerb::Wait;
};

CallEvidence evidence_of_call(const FutexSample& sample);

// The thread that holds a lock of glibc's, in the holder's own pid namespace, or 0.
int owner_of(WaitKind kind, const FutexCall& call, const NearbyWords& nearby);

}  // namespace contend::locks
