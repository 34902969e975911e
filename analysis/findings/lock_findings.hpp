// Ranks a lock profile, finds its deadlocks and says what to do.
#pragma once

#include "model/locks.hpp"

namespace contend {

// A lock that only samples show needs so many. A single one may have caught a very brief wait.
constexpr uint64_t kFewestWaitSamples = 3;

LockFindings find_locks(const LockProfile& profile);

}  // namespace contend
