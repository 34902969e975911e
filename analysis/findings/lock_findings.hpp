// Ranks a lock profile, finds its deadlocks and says what to do.
#pragma once

#include "model/locks.hpp"

namespace contend {

LockFindings find_locks(const LockProfile& profile);

}  // namespace contend
