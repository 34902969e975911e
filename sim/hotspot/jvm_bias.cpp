// How a bias ends: revocation of one object, of a whole class, and the reset by a full collection.
#include "sim/hotspot/jvm.hpp"

namespace contend::sim::hotspot {

// Rewrites the holder's lock records as if it had taken a thin lock all along.
void Jvm::strip_bias(ObjectId id) {
  JavaObject& object = state_.objects.at(id);
  std::optional<uint64_t> oldest;
  if (object.holder) {
    for (LockRecord& record : state_.threads.at(*object.holder).records) {
      if (record.object != id) continue;
      record.kind = oldest ? LockRecord::Kind::Recursive : LockRecord::Kind::Displaced;
      if (oldest) continue;
      record.displaced = MarkWord::unlocked();
      oldest = record.address;
    }
  }
  object.mark = after_revocation(oldest);
}

void Jvm::revoke_bias(ThreadName name, ObjectId id, std::string_view because) {
  const JavaObject& object = state_.objects.at(id);
  if (!object.mark.has_bias_pattern()) return;
  if (!has_live_bias(object.mark, state_.prototype)) {
    explain(id, "{} {}. {}, so one CAS clears the bias bits, and no revocation is counted.", name,
            because,
            !state_.prototype.has_bias_pattern()         ? "The class no longer allows biasing"
            : object.mark.state() == LockState::Biasable ? "No thread has the bias"
                                                         : "The bias is from an old epoch");
    return strip_bias(id);
  }

  const ThreadName owner = state_.bias_owner(object.mark);
  if (owner == name) {
    explain(id, "{} {}, so it revokes its own bias.", name, because);
  } else if (state_.threads.at(owner).status == ThreadStatus::Dead) {
    explain(id, "{} {}, so it revokes {}'s bias for good, although {} has ended.", name, because,
            owner, owner);
  } else {
    explain(id, "{} {}, so it stops {} and revokes the bias for good.", name, because, owner);
  }
  if (object.holder) explain(id, "{} is inside, and now holds a thin lock.", owner);
  strip_bias(id);

  if (state_.revocations.has_decayed(state_.clock_ms)) {
    explain(id, "The last bulk rebias was {} s ago or more, so the class's count restarts.",
            RevocationCount::kDecayMs / 1000);
  }
  const Revocation revocation = state_.revocations.add(state_.clock_ms);
  if (revocation != Revocation::Single) revoke_in_bulk(revocation, id);
}

// The VM walks the threads' stacks and not the heap, so idle objects keep their stale bits.
void Jvm::revoke_in_bulk(Revocation revocation, ObjectId cause) {
  state_.prototype = prototype_after(revocation, state_.prototype);
  const bool rebias = revocation == Revocation::BulkRebias;
  explain(cause, "That is the class's revocation {}: {}.", state_.revocations.value(),
          rebias ? "a bulk rebias starts a new epoch, and idle biases are free to take"
                 : "a bulk revocation turns biasing off for the class");
  for (const auto& [name, thread] : state_.threads) {
    for (const LockRecord& record : thread.records) {
      MarkWord& mark = state_.objects.at(record.object).mark;
      if (!mark.has_bias_pattern() || has_live_bias(mark, state_.prototype)) continue;
      mark = held_after_bulk(mark, state_.prototype, record.address);
      if (!mark.has_bias_pattern()) strip_bias(record.object);
      explain(record.object, "{} is inside during the bulk {}.", name,
              rebias ? "rebias, so its bias moves to the new epoch"
                     : "revocation, so it now holds a thin lock");
    }
  }
}

// The collector uses the word for forwarding, and saves only those that it could not rebuild.
void Jvm::collect_garbage() {
  for (auto& [id, object] : state_.objects) {
    if (!object.mark.has_bias_pattern() || object.holder || object.mark == state_.prototype)
      continue;
    object.mark = state_.prototype;
    explain(id, "A full collection does not save an idle bias: the word is the prototype again.");
  }
}

}  // namespace contend::sim::hotspot
