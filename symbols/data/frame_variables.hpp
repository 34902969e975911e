// Looks through the live variables of one frame for objects that hold an address.
#pragma once

#include <vector>

#include "symbols/data/type_hint.hpp"
#include "symbols/stack/unwinder.hpp"

namespace contend::symbols {

// How many pointers in a row are followed, and how far into the object that each leads to.
constexpr int kLongestChain = 3;
constexpr uint64_t kMostBytesSearched = 512;

// Innermost scope first. It follows pointers for as long as they stay within the copied stack.
std::vector<TypeHint> search_variables(const MachineFrame& frame, const MachineView& machine,
                                       uint64_t address);

}  // namespace contend::symbols
