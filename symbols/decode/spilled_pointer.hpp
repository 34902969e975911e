// Recovers the address of an access whose pointer has been overwritten since, from a copy that the
// function put on its stack beforehand. Go's functions copy most of their arguments so.
#pragma once

#include "symbols/decode/code_path.hpp"

namespace contend {

// `step` is the access, which has run.
std::optional<uint64_t> address_by_spilled_pointer(const Listing& code, const Path& path,
                                                   size_t step, const ThreadState& state);

}  // namespace contend
