#include "analysis/findings/lock_words.hpp"

#include <algorithm>
#include <set>

#include "analysis/findings/judge.hpp"
#include "base/function_names.hpp"

namespace contend {
namespace {

bool is_lock_routine(const Frame& frame, AccessKind kind) {
  if (frame.library) return has_lock_verb(frame.function);
  return is_atomic(kind) && (takes_a_lock(frame.function) || releases_a_lock(frame.function));
}

bool is_jdk_field(const DataName& name) {
  return name.java_part == JavaPart::Field && name.declarations.empty();
}

// Whether the access is of the kind that takes or releases a lock.
bool is_locking(const Touch& touch, const Recording& recording) {
  if (!writes(touch.kind)) return false;
  // The JDK's objects are reached through neighbours, as a Random's seed is. Like a lock's data,
  // those travel with the word that is swapped.
  if (touch.kind == AccessKind::Swap &&
      (!touch.swaps_data || is_jdk_field(recording.names[touch.name])))
    return true;
  const Stack& stack = recording.stacks[touch.stack];
  return !stack.empty() && is_lock_routine(stack.front(), touch.kind);
}

}  // namespace

ByteMask lock_words_of(const LineEvidence& line, const Recording& recording) {
  ByteMask words;
  for (const Touch& touch : line.touches) {
    if (is_locking(touch, recording)) words |= bytes_of(touch.address, touch.size, line.size);
  }
  double on_locks = 0;
  double total = 0;
  for (const Touch& touch : line.touches) {
    if (!writes(touch.kind)) continue;
    total += weight_of(touch);
    if ((words & bytes_of(touch.address, touch.size, line.size)).any())
      on_locks += weight_of(touch);
  }
  return on_locks >= kFairPart * total ? words : ByteMask();
}

uint64_t meetings_at_one_lock(const LineEvidence& line, const Recording& recording) {
  std::set<uint64_t> locks;
  std::set<std::pair<int, uint64_t>> users;
  for (const Touch& touch : line.touches) {
    if (touch.name == NameId::Unknown) continue;
    const uint64_t field = recording.names[touch.name].field_address;
    users.emplace(touch.tid, field);
    if (is_locking(touch, recording)) locks.insert(field);
  }
  uint64_t meetings = 0;
  for (const ThreadPair& pair : line.pairs) {
    const auto has_both = [&](uint64_t lock) {
      return users.contains({pair.first_tid, lock}) && users.contains({pair.second_tid, lock});
    };
    meetings += std::ranges::any_of(locks, has_both) ? pair.count : 0;
  }
  return meetings;
}

}  // namespace contend
