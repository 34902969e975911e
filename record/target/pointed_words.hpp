// Copies a little of the memory that a thread's pointers lead to.
//
// Code that is handed a plain `long*` says nothing of the object around it, but an object that the
// thread can reach often has a typed pointer to that one.
#pragma once

#include <map>

#include "model/process_image.hpp"

namespace contend {

// By address. It starts from the registers and the top of the stack, and makes a few dozen reads.
std::map<uint64_t, uint64_t> pointed_words(int pid, const ThreadState& state,
                                           const MemoryReader& read_memory);

}  // namespace contend
