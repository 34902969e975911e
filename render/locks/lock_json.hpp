// Futex totals and lock findings as JSON.
#pragma once

#include "model/locks.hpp"
#include "render/json.hpp"

namespace contend {

Json futex_totals_json(const FutexTotals& totals);
Json lock_json(const WaitFinding& lock, bool every_call);
// Sets a report's "locks", "idle", "open_waits" and "futex", and adds to its "quality".
void add_locks_json(Json& report, const LockFindings& findings);

}  // namespace contend
