// Finds the bytes of a line that are a lock.
#pragma once

#include "model/byte_mask.hpp"
#include "model/recording.hpp"

namespace contend {

// Empty unless the locks have a fair part of the line's writes. One that is seldom taken does not
// guard the busy data beside it. Reads say nothing: a mutex's first access is one, and waits
// longest.
ByteMask lock_words_of(const LineEvidence& line, const Recording& recording);

// Those in which both threads were inside one named lock, though perhaps at different words of it.
uint64_t meetings_at_one_lock(const LineEvidence& line, const Recording& recording);

}  // namespace contend
