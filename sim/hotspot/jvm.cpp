// Entering, leaving and hashing: the operations that work on the mark word itself.
#include "sim/hotspot/jvm.hpp"

#include <algorithm>

namespace contend::sim::hotspot {
namespace {

// Made-up addresses that are easy to tell apart: A's are 0x7f0a..., B's 0x7f0b...
uint64_t thread_region(ThreadName name) { return uint64_t(0x7f0a + (name - 'A')) << 32; }
constexpr uint64_t kStackTop = 0xfff000;
constexpr uint64_t kLockRecordBytes = 16;
constexpr uint64_t kCompactClassId = 0x5d1;

}  // namespace

Jvm::Jvm(const JvmOptions& options) : state_{.options = options} {
  if (options.biased) state_.prototype = MarkWord::biasable();
  if (options.compact_headers) {
    state_.prototype = MarkWord(kCompactClassId << kCompactClassShift | MarkWord::kUnlockedTag);
  }
}

void Jvm::start_thread(ThreadName name) {
  state_.threads[name].id = thread_region(name) >> MarkWord::kThreadShift;
}

void Jvm::end_thread(ThreadName name) { state_.threads.at(name).status = ThreadStatus::Dead; }

void Jvm::allocate(ObjectId id) {
  state_.objects.insert_or_assign(id, JavaObject{.mark = state_.prototype});
  explain(id, "A new object copies its class's prototype, which is {}.",
          state_.prototype.has_bias_pattern() ? "biasable"
          : state_.options.biased             ? "unlocked since the bulk revocation"
                                              : "unlocked");
}

LockRecord& Jvm::push_record(ThreadName name, ObjectId id, LockRecord::Kind kind) {
  std::vector<LockRecord>& records = state_.threads.at(name).records;
  const uint64_t address = thread_region(name) + kStackTop - kLockRecordBytes * records.size();
  state_.objects.at(id).holder = name;
  return records.emplace_back(LockRecord{id, address, kind});
}

bool Jvm::can_recurse(ThreadName name, ObjectId id) const {
  if (!state_.options.has_lock_stack()) return state_.objects.at(id).holder == name;
  const std::vector<ObjectId>& stack = state_.threads.at(name).lock_stack;
  return !stack.empty() && stack.size() < kLockStackSlots && stack.back() == id;
}

void Jvm::enter(ThreadName name, ObjectId id) {
  JavaObject& object = state_.objects.at(id);
  const bool recursive = can_recurse(name, id);
  // JDK 25 looks at its lock stack before the word, so it misses another thread's inflation.
  if (recursive && state_.options.has_lock_stack()) return recurse(name, id);
  for (;;) {
    switch (on_enter(object.mark, state_.prototype, state_.threads.at(name).id, recursive)) {
      case EnterAction::UseBias:
        push_record(name, id, LockRecord::Kind::Biased);
        return explain(id, "The bias is {}'s, so it enters with no atomic instruction.", name);
      case EnterAction::TakeBias: return take_bias(name, id);
      case EnterAction::DropBias:
      case EnterAction::RevokeBias: revoke_bias(name, id, "wants the lock"); break;
      case EnterAction::LockThin: return lock_thin(name, id);
      case EnterAction::Recurse: return recurse(name, id);
      case EnterAction::Inflate: inflate_to_enter(name, id); break;
      case EnterAction::EnterMonitor: return enter_monitor(name, id);
    }
  }
}

void Jvm::take_bias(ThreadName name, ObjectId id) {
  MarkWord& mark = state_.objects.at(id).mark;
  if (mark.state() == LockState::Biased) {
    explain(id, "The bias is from an old epoch, so {} takes it with one CAS and no revocation.",
            name);
  } else {
    explain(id, "{} takes the bias with one CAS.", name);
  }
  mark = state_.prototype.biased_to(state_.threads.at(name).id);
  push_record(name, id, LockRecord::Kind::Biased);
}

void Jvm::lock_thin(ThreadName name, ObjectId id) {
  MarkWord& mark = state_.objects.at(id).mark;
  if (state_.options.has_lock_stack()) {
    make_room_on_lock_stack(name);
    push_record(name, id, LockRecord::Kind::LockStack);
    state_.threads.at(name).lock_stack.push_back(id);
    mark = mark.with_tag(MarkWord::kThinTag);
    return explain(id, "{} clears the tag with one CAS and pushes the object on its lock stack.",
                   name);
  }
  LockRecord& record = push_record(name, id, LockRecord::Kind::Displaced);
  record.displaced = std::exchange(mark, MarkWord::thin(record.address));
  explain(id, "{} copies the header to a lock record and installs its address with one CAS.", name);
}

void Jvm::recurse(ThreadName name, ObjectId id) {
  if (state_.options.has_lock_stack()) {
    push_record(name, id, LockRecord::Kind::LockStack);
    state_.threads.at(name).lock_stack.push_back(id);
    return explain(id, "The object is on top of {}'s lock stack, so it is pushed again.", name);
  }
  push_record(name, id, LockRecord::Kind::Recursive);
  explain(id, "{} holds the lock already, so it adds a lock record with a null header.", name);
}

void Jvm::inflate_to_enter(ThreadName name, ObjectId id) {
  const ThreadName holder = *state_.objects.at(id).holder;
  if (holder != name) {
    explain(id, "{} holds the thin lock, so {} inflates it.", holder, name);
  } else if (state_.threads.at(name).lock_stack.back() == id) {
    explain(id, "{}'s lock stack is full, so the re-entry inflates the lock.", name);
  } else {
    explain(id, "The object is not on top of {}'s lock stack, so the re-entry inflates it.", name);
  }
  inflate(name, id);
}

// Locks that others have inflated go first, and the oldest lock only if there are none.
void Jvm::make_room_on_lock_stack(ThreadName name) {
  const std::vector<ObjectId>& stack = state_.threads.at(name).lock_stack;
  if (stack.size() < kLockStackSlots) return;
  for (const ObjectId id : std::vector(stack)) {
    const std::optional<Monitor>& monitor = state_.objects.at(id).monitor;
    if (!monitor || !monitor->anonymous_owner) continue;
    claim_monitor(name, id);
    explain(id, "{}'s lock stack is full, so this lock, already inflated, leaves it.", name);
  }
  if (stack.size() < kLockStackSlots) return;
  explain(stack.front(), "{}'s lock stack is full, so its oldest lock is inflated to make room.",
          name);
  inflate(name, stack.front());
}

void Jvm::exit(ThreadName name) {
  JavaThread& thread = state_.threads.at(name);
  const LockRecord record = thread.records.back();
  thread.records.pop_back();
  const ObjectId id = record.object;
  JavaObject& object = state_.objects.at(id);
  const bool recursed =
      record.kind == LockRecord::Kind::Recursive || std::ranges::count(thread.lock_stack, id) > 1;
  switch (on_exit(object.mark, recursed)) {
    case ExitAction::KeepBias:
      if (std::ranges::count(thread.records, id, &LockRecord::object) == 0) object.holder.reset();
      return explain(id, "{} leaves without writing the word: the bias stays.", name);
    case ExitAction::Unwind:
      if (state_.options.has_lock_stack()) thread.lock_stack.pop_back();
      return explain(id, "{} ends a re-entry and still holds the lock.", name);
    case ExitAction::UnlockThin:
      object.holder.reset();
      if (state_.options.has_lock_stack()) {
        thread.lock_stack.pop_back();
        object.mark = object.mark.with_tag(MarkWord::kUnlockedTag);
        return explain(id, "{} pops its lock stack and restores the tag with one CAS.", name);
      }
      object.mark = record.displaced;
      return explain(id, "{} puts the header back with one CAS.", name);
    case ExitAction::ExitMonitor: return exit_monitor(name, id);
  }
}

void Jvm::assign_hash(ObjectId id) {
  JavaObject& object = state_.objects.at(id);
  MarkWord& header = state_.is_displaced(object.mark) ? object.monitor->header : object.mark;
  header = header.with_hash(uint32_t(hashes_()), state_.options.hash_shift());
  if (object.monitor) object.monitor->header = *state_.header_of(id);
}

void Jvm::identity_hash(ThreadName name, ObjectId id) {
  revoke_bias(name, id, "needs the bias's bits for a hash");
  const JavaObject& object = state_.objects.at(id);
  const bool exists = state_.hash_of(id).has_value();
  if (object.mark.state() == LockState::Thin && state_.is_displaced(object.mark)) {
    if (object.holder != name) {
      explain(id,
              "The header is on {}'s stack, where {} cannot safely read it, so the lock inflates.",
              *object.holder, name);
    } else if (exists) {
      return explain(id, "{} reads the hash from its own lock record.", name);
    } else {
      explain(id, "A header in a lock record must not change, so the lock inflates.");
    }
    inflate(name, id);
  }
  if (!exists) assign_hash(id);
  explain(id, "{} {} the {}.", name, exists ? "reads the hash from" : "stores a new hash in",
          state_.is_displaced(object.mark) ? "monitor" : "word");
}

void Jvm::holds_lock(ThreadName name, ObjectId id) {
  revoke_bias(name, id, "asks who holds the lock, which a biased word does not say");
  explain(id, "Thread.holdsLock returns {}.", state_.objects.at(id).holder == name);
}

}  // namespace contend::sim::hotspot
