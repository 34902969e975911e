// Chooses the tracepoints that show every futex call at the least cost to other system calls.
#pragma once

#include <string>
#include <vector>

#include "collectors/system/tracepoints.hpp"

namespace contend {

// Where the calls begin, for the side "enter", or where they end, for "exit". Empty when this
// kernel or this user has no such tracepoints. Lock calls are those for files and semaphores.
std::vector<std::string> call_tracepoints(const Tracepoints& tracepoints, const std::string& side,
                                          bool with_lock_calls);

}  // namespace contend
