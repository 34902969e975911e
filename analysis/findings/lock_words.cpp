#include "analysis/findings/lock_words.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "analysis/findings/judge.hpp"
#include "base/function_names.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

bool is_lock_verb(std::string_view word) {
  constexpr std::array kVerbs{"lock",    "unlock",   "trylock",   "timedlock", "rdlock",
                              "wrlock",  "spinlock", "tryrdlock", "trywrlock", "rlock",
                              "runlock", "lockslow", "unlockslow"};
  return std::ranges::count(kVerbs, word) > 0;
}

// By whole words of the function's own name, so that vector<Block>::push_back is none.
bool is_lock_routine(const Frame& frame, AccessKind kind) {
  const std::string bare = bare_name(frame.function);
  const std::vector<std::string_view> parts = split(bare, ":.");
  const auto words = split(parts.empty() ? "" : parts.back(), "_ ");
  if (frame.library) return std::ranges::any_of(words, is_lock_verb);
  // A user's lock_free_push or add_under_lock takes no lock, but ticket_lock does.
  return is_atomic(kind) && !words.empty() && words.size() <= 2 && is_lock_verb(words.back());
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
