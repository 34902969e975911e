// Advice for a lock that threads sleep on.
#pragma once

#include <string>

#include "model/locks.hpp"

namespace contend::advice {

std::string for_lock(const WaitFinding& lock);
// A sentence to append where the lock may only serve to park a thread. Otherwise empty.
std::string parking_note(const WaitFinding& lock);

// For a lock that is one of many and has most of their traffic, whether threads sleep on it or not.
constexpr const char* kHotShardRemedy =
    "More shards help only if several keys meet in that one: then spread the keys with a better "
    "hash. If one key is hot, look it up once for a batch of work, or give each thread a copy of "
    "its entry, after proving that the entry cannot change or be freed meanwhile.";

}  // namespace contend::advice
