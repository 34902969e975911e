// Takes from a thread's state the pointers that lead to one address, and leaves all its data.
#pragma once

#include <set>
#include <span>

#include "symbols/data/pointer_trace.hpp"
#include "symbols/kept_evidence.hpp"

namespace contend::symbols {

// A word is kept if it points near the address, if it points just before a word that is kept, or if
// it is among `terms`, which the address is the sum of. So is a register that points to the stack.
KeptPointers leading_pointers(std::span<const MachineFrame> frames, const ThreadState& state,
                              uint64_t address, const std::set<ValuePlace>& terms);

}  // namespace contend::symbols
