// Tells what a thread waits for. Frames are the best evidence, then the word's type, and last the
// futex protocol itself, which is all that a stripped static program shows.
#pragma once

#include <span>
#include <string>

#include "model/locks.hpp"

namespace contend::locks {

// A stack's verdict, made once for all its samples.
struct FrameEvidence {
  WaitKind kind = WaitKind::Unknown;
  bool per_thread_word = false;  // the address names the waiting thread, not the lock
};

FrameEvidence kind_by_frames(const Stack& stack);
// `types` is DataName::field_types.
WaitKind kind_by_type(std::span<const std::string> types);

// Weighs those two against what futex_protocol and word_behaviour found.
WaitKind wait_kind(FrameEvidence by_frames, WaitKind by_type, WaitKind by_protocol);

}  // namespace contend::locks
