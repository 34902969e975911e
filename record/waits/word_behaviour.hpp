// Checks what single calls suggest against how the threads used the word over the whole run.
//
// A thread that has waited for a lock holds it next, so it is also the next to wake the word. One
// that has waited for an event leaves the waking to others. Both may sleep on the same value.
#pragma once

#include <span>

#include "record/waits/word_samples.hpp"

namespace contend::locks {

// A barrier or a counter passes through the values that a lock sleeps on. A lock keeps to them.
bool keeps_to_lock_values(std::span<const WaitSample> waits);

class WordBehaviour {
 public:
  // `every_call` is that of FutexTotals.
  WordBehaviour(const WordSamples& word, const FutexWord& counts, bool every_call);

  // The call's kind where the word bears it out, and otherwise Unknown.
  WaitKind kind_of(const CallEvidence& call, FrameEvidence frames) const;

 private:
  bool keeps_to_lock_values_;
  bool has_had_a_holder_;
  bool taken_in_turns_;
};

}  // namespace contend::locks
