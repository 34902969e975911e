// Looks through the live variables of one frame for objects that hold an address.
#pragma once

#include <vector>

#include "analysis/binary/data/type_hint.hpp"
#include "analysis/binary/stack/unwinder.hpp"

namespace contend::binary {

// Innermost scope first. It follows pointers for as long as they stay within the copied stack.
std::vector<TypeHint> search_variables(const MachineFrame& frame, const MachineView& machine,
                                       uint64_t address);

}  // namespace contend::binary
