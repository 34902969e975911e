// Judges and names the waits that make no futex call: for files, for System V semaphores, and the
// sleeps that looks have found.
#pragma once

#include <string>

#include "record/waits/wait_kinds.hpp"

namespace contend::locks {

// `by_frames` is what kind_by_frames() made of the stack.
FrameEvidence evidence_of_other_wait(FutexVerb verb, const FutexWord& counts, const Stack& stack,
                                     FrameEvidence by_frames);

// "epoll_wait in read_request", or for a lock "RowLock in update_row".
std::string sleep_name(WaitKind kind, const Stack& stack);

// Whether it is a lock of the program's own making, whose word says nothing of which lock it is.
constexpr bool is_homemade(WaitKind kind, bool per_thread_word) {
  return per_thread_word &&
         (kind == WaitKind::Lock || kind == WaitKind::SemaphoreLock || kind == WaitKind::SleepLock);
}

// For such a lock: the frame that called its routines. Without such routines it is the program's
// innermost frame.
Stack::const_iterator asking_frame(const Stack& stack);
// Makes the frames inside that one a library's, since they are the same for every such lock.
void hide_lock_routines(Stack& stack);

}  // namespace contend::locks
