#include "record/waits/word_behaviour.hpp"

#include <algorithm>

namespace contend::locks {
namespace {

// For a lock of an unknown protocol. Threads that take turns at a condition, a semaphore or a
// barrier also wake the word that they waited for, but they sleep on 0 or on changing values.
// A word that sleeps on 2 and was not taken for a mutex has shown that it is none.
bool is_taken_in_turns(std::span<const WaitSample> waits, const FutexWord& counts) {
  constexpr uint64_t kLeastTurns = 8;
  const auto like_the_first = [&](const WaitSample& wait) {
    const uint32_t value = wait.call.value;
    return value != 0 && value != 2 && value == waits.front().call.value;
  };
  return counts.passed_on >= kLeastTurns && 2 * counts.passed_on >= counts.tally.woken &&
         std::ranges::all_of(waits, like_the_first);
}

bool shows_a_holder(const WaitSample& wait) {
  return wait.call.by_layout && is_lock(wait.call.kind);
}

// A waiter's release mostly wakes nobody, and is not seen when only sleeps are traced. But then a
// release is seen before its sleeper runs, and Rust's mutex has just been set to 0, where an event
// is set to more. Others that go from 2 to 0, such as latches and musl's conditions, use plain
// waits.
bool is_freed_by_releases(const WordSamples& word) {
  const auto frees = [](const WaitSample& release) { return release.call.value == 0; };
  const auto by_bitset = [](const WaitSample& wait) {
    return wait.call.verb == FutexVerb::WaitBitset;
  };
  return std::ranges::any_of(word.releases, frees) && std::ranges::all_of(word.waits, by_bitset);
}

}  // namespace

bool keeps_to_lock_values(std::span<const WaitSample> waits) {
  return std::ranges::all_of(waits, [](const WaitSample& wait) { return is_lock(wait.call.kind); });
}

WordBehaviour::WordBehaviour(const WordSamples& word, const FutexWord& counts, bool every_call)
    : keeps_to_lock_values_(keeps_to_lock_values(word.waits)),
      has_had_a_holder_(counts.passed_on > 0 || std::ranges::any_of(word.waits, shows_a_holder) ||
                        (!every_call && is_freed_by_releases(word))),
      taken_in_turns_(is_taken_in_turns(word.waits, counts)) {}

WaitKind WordBehaviour::kind_of(const CallEvidence& call, FrameEvidence frames) const {
  if (call.kind == WaitKind::Unknown) return taken_in_turns_ ? WaitKind::Lock : WaitKind::Unknown;
  if (!is_lock(call.kind)) return call.kind;
  // Memory that is reused can have other values too. Then the frames say which wait is which.
  const bool lock =
      has_had_a_holder_ && (keeps_to_lock_values_ || frames.kind != WaitKind::Unknown);
  return lock ? call.kind : WaitKind::Unknown;
}

}  // namespace contend::locks
