// The waits that are no contention, in a few lines.
#pragma once

#include <string>

#include "model/locks.hpp"

namespace contend {

// Empty when no thread was idle.
std::string render_idle(const LockFindings& findings, bool say_whose);

}  // namespace contend
