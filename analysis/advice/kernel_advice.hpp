// What a program can do about the kernel's lines and locks, which it cannot pad or split.
#pragma once

#include <string>

#include "model/names.hpp"

namespace contend::advice {

// `name` is the field or the lock, and `stack` the costliest way to it.
std::string kernel_advice(const std::string& name, const Stack& stack);

}  // namespace contend::advice
