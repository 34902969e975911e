// Fixes that a Java programmer can make.
#pragma once

#include "model/report.hpp"

namespace contend::advice {

// Whether it is a JVM's count of calls and branches, in code that it has yet to compile fully.
bool is_jit_counter(const LineAccess& access);

// These two fill in the advice and return true, unless it is no finding in Java code. Native code
// under a JVM gets the advice of its own language.
bool advise_in_java(LineFinding& finding, const Recording& recording);
bool advise_in_java(FenceFinding& fence);

// Adds to the advice that holds for any lock.
void add_java_advice(WaitFinding& lock);

}  // namespace contend::advice
