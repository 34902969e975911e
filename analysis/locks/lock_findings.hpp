// Ranks a lock profile, finds its deadlocks and says what to do.
#pragma once

#include "analysis/model/locks.hpp"

namespace contend {

// Every stack id in the profile must be valid.
LockFindings find_locks(const LockProfile& profile);
bool has_valid_stacks(const LockProfile& profile);

}  // namespace contend
