// What HotSpot does to a mark word, as pure decisions. `sim lock` carries them out one step at a
// time, and the `inflating` lock carries them out with atomic instructions, natively and simulated.
//
// A class's `prototype` is the word that its new objects get: biasable with an epoch, or unlocked.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/hotspot/mark_word.hpp"

namespace contend::sim::hotspot {

// Whether a thread may be inside this biased lock without the word showing it. Any other word with
// the bias pattern is free, and one CAS may replace it.
constexpr bool has_live_bias(MarkWord mark, MarkWord prototype) {
  return mark.state() == LockState::Biased && prototype.has_bias_pattern() &&
         mark.epoch() == prototype.epoch();
}

enum class EnterAction {
  UseBias,       // nothing to write
  TakeBias,      // CAS to prototype.biased_to(self)
  DropBias,      // the class no longer biases: CAS to unlocked, and decide again
  RevokeBias,    // stop the bias's owner, write after_revocation(), and decide again
  LockThin,      // CAS to thin
  Recurse,       // note the re-entry on the thread's own stack
  Inflate,       // install a monitor, and decide again
  EnterMonitor,  // take the monitor, or queue for it
};

// `can_recurse` says that the thread holds the thin lock and has room to note another entry.
constexpr EnterAction on_enter(MarkWord mark, MarkWord prototype, uint64_t self, bool can_recurse) {
  // One comparison checks the owner, the epoch and that the class still biases.
  if (prototype.has_bias_pattern() && mark == prototype.biased_to(self)) [[likely]]
    return EnterAction::UseBias;
  switch (mark.state()) {
    case LockState::Biasable:
    case LockState::Biased:
      if (!prototype.has_bias_pattern()) return EnterAction::DropBias;
      return has_live_bias(mark, prototype) ? EnterAction::RevokeBias : EnterAction::TakeBias;
    case LockState::Unlocked: return EnterAction::LockThin;
    case LockState::Thin: return can_recurse ? EnterAction::Recurse : EnterAction::Inflate;
    case LockState::Inflated: break;
  }
  return EnterAction::EnterMonitor;
}

enum class ExitAction {
  KeepBias,     // nothing to write
  Unwind,       // the end of a re-entry: nothing to write
  UnlockThin,   // CAS the header back; if that fails the lock was inflated, so decide again
  ExitMonitor,  // release the monitor and wake one thread; the word stays inflated
};

// `recursed` says that the matching enter was only noted on the thread's own stack.
constexpr ExitAction on_exit(MarkWord mark, bool recursed) {
  if (mark.has_bias_pattern()) return ExitAction::KeepBias;
  if (recursed) return ExitAction::Unwind;
  return mark.state() == LockState::Inflated ? ExitAction::ExitMonitor : ExitAction::UnlockThin;
}

// A revoked lock stays with its owner if that thread has a lock record for it.
constexpr MarkWord after_revocation(std::optional<uint64_t> oldest_lock_record) {
  return oldest_lock_record ? MarkWord::thin(*oldest_lock_record) : MarkWord::unlocked();
}

enum class Revocation { Single, BulkRebias, BulkRevoke };

constexpr MarkWord prototype_after(Revocation revocation, MarkWord prototype) {
  switch (revocation) {
    case Revocation::Single: return prototype;
    case Revocation::BulkRebias: return prototype.with_epoch(prototype.epoch() + 1);
    case Revocation::BulkRevoke: break;
  }
  return MarkWord::unlocked();
}

// What a bulk operation makes of a biased lock that is held.
constexpr MarkWord held_after_bulk(MarkWord mark, MarkWord new_prototype, uint64_t oldest_record) {
  return new_prototype.has_bias_pattern() ? mark.with_epoch(new_prototype.epoch())
                                          : after_revocation(oldest_record);
}

// A class's count of revoked live biases, which decides when revoking them singly costs too much.
class RevocationCount {
 public:
  // The defaults of -XX:BiasedLockingBulkRebiasThreshold, BulkRevokeThreshold and DecayTime.
  static constexpr int kBulkRebias = 20;
  static constexpr int kBulkRevoke = 40;
  static constexpr uint64_t kDecayMs = 25'000;

  constexpr int value() const { return count_; }
  constexpr bool has_decayed(uint64_t now_ms) const {
    return count_ >= kBulkRebias && count_ < kBulkRevoke && now_ms - last_bulk_ms_ >= kDecayMs;
  }

  constexpr Revocation add(uint64_t now_ms) {
    if (has_decayed(now_ms)) count_ = 0;
    ++count_;
    if (count_ != kBulkRebias && count_ != kBulkRevoke) return Revocation::Single;
    last_bulk_ms_ = now_ms;
    return count_ == kBulkRebias ? Revocation::BulkRebias : Revocation::BulkRevoke;
  }

 private:
  int count_ = 0;
  uint64_t last_bulk_ms_ = 0;
};

}  // namespace contend::sim::hotspot
