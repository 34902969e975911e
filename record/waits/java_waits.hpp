// Waits inside a JVM, where every thread sleeps on a word of its own and only frames tell why.
#pragma once

#include <string>

#include "model/locks.hpp"

namespace contend::locks {

// True when HotSpot itself made the call, and not a native library under it.
bool waits_in_jvm(const Stack& stack);
WaitKind java_wait_kind(const Stack& stack);
// The Java method that waits, with the user's method behind it when that one is the JDK's, and the
// class of the locked object where that is known.
std::string java_wait_place(const Stack& stack);

}  // namespace contend::locks
