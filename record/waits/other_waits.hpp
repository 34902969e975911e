// Judges and names the waits that make no futex call: for files, for System V semaphores, and the
// sleeps that looks have found.
#pragma once

#include <string>

#include "record/waits/wait_kinds.hpp"

namespace contend::locks {

// `by_frames` is what kind_by_frames() made of the stack.
FrameEvidence evidence_of_other_wait(FutexVerb verb, const FutexWord& counts, const Stack& stack,
                                     FrameEvidence by_frames);

// "epoll_wait in read_request".
std::string sleep_name(const Stack& stack);

}  // namespace contend::locks
