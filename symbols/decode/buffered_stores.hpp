// Finds the stores whose cost may land on a loop.
//
// A store that misses does not hold its thread: it waits in the store buffer. The thread stalls
// only when later stores have filled the buffer, which in a loop can be hundreds of instructions
// on.
#pragma once

#include <vector>

#include "symbols/decode/sample_decoder.hpp"

namespace contend {

// When `now` is in a short loop that stores: the plain stores near that loop, where their addresses
// can be worked out. A branch may have skipped any of them.
std::vector<DecodedAccess> stores_around_loop(const Listing& code, size_t now,
                                              const ThreadState& state,
                                              const PointerReader& read_pointer);

}  // namespace contend
