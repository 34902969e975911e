// Turns the processor's word that a line changed hands into evidence of who shares it.
//
// A HITM needs no proof that two threads ran together: it is the transfer itself. What it does not
// say is who had the line, and that is taken to be the last other thread seen to write it.
#pragma once

#include "record/lines/overlap.hpp"

namespace contend {

// `accesses` are those of one line in one epoch, in order of time.
void add_transfers(std::span<const ObservedAccess> accesses, uint32_t line_size, Overlap& overlap);

}  // namespace contend
