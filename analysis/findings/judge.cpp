#include "analysis/findings/judge.hpp"

#include <array>
#include <map>
#include <set>

namespace contend {
namespace {

// What one thread does on the line. Bytes that it touches only now and then are left out.
struct ThreadBytes {
  std::vector<const Touch*> touches;
  ByteMask used;
  ByteMask written;
  ByteMask lock_words;
};

bool in_lock_routine(const Stack& stack) {
  return !stack.empty() && stack.front().library &&
         stack.front().function.find("lock") != std::string::npos;
}

std::map<int, ThreadBytes> bytes_by_thread(const LineEvidence& line, const Recording& recording) {
  constexpr double kLeastUse = 0.04;  // of the thread's busiest byte
  std::map<int, ThreadBytes> threads;
  for (const Touch& touch : line.touches) threads[touch.tid].touches.push_back(&touch);
  for (auto& [tid, thread] : threads) {
    std::array<double, kPairBytes> use{};
    ByteMask written;
    for (const Touch* touch : thread.touches) {
      const ByteMask bytes = bytes_of(touch->address, touch->size, line.size);
      for (uint32_t i = 0; i < line.size; ++i) use[i] += bytes[i] ? weight_of(*touch) : 0;
      if (!writes(touch->kind)) continue;
      written |= bytes;
      if (touch->kind == AccessKind::Swap || in_lock_routine(recording.stacks[touch->stack])) {
        thread.lock_words |= bytes;
      }
    }
    const double busiest = *std::ranges::max_element(use);
    for (uint32_t i = 0; i < line.size; ++i) thread.used[i] = use[i] > kLeastUse * busiest;
    thread.written = thread.used & written;
  }
  return threads;
}

struct Conflict {
  double falsely = 0;
  double truly = 0;
};

// Sorts the accesses by which `other` takes the line away from `victim`.
Conflict conflict_between(const ThreadBytes& victim, const ThreadBytes& other, uint32_t line_size,
                          Judgement& judgement) {
  const ByteMask common_lock = victim.lock_words & other.lock_words;
  Conflict conflict;
  for (const Touch* touch : other.touches) {
    if (!writes(touch->kind) && victim.written.none()) continue;
    const ByteMask bytes = bytes_of(touch->address, touch->size, line_size);
    const bool same_bytes = (bytes & (writes(touch->kind) ? victim.used : victim.written)).any();
    // The line has to move for the lock anyway, so what its holders keep there travels free.
    const bool guarded =
        common_lock.any() && (bytes & common_lock).none() && !is_atomic(touch->kind);
    judgement.guarded |= guarded;
    if (same_bytes || guarded) judgement.truly_shared |= bytes;
    (same_bytes || guarded ? conflict.truly : conflict.falsely) += weight_of(*touch);
  }
  return conflict;
}

// Pool threads may each use every slot of a line in time, yet never the same slot at once.
bool avoid_each_other(const LineEvidence& line, const Judgement& judgement) {
  std::set<uint64_t> offsets;
  for (const Touch& touch : line.touches) offsets.insert(touch.address % line.size);
  const double by_chance =
      double(line.witnesses) * (1 - judgement.false_part) / double(offsets.size());
  return !judgement.guarded && by_chance >= 10 && double(line.same_bytes) < by_chance / 5;
}

}  // namespace

double weight_of(const Touch& touch) {
  return double(touch.contended + touch.scattered + touch.watch_hits) + double(touch.sightings) / 4;
}

Sharing verdict_for(double false_part) {
  return false_part >= 0.8 ? Sharing::False : false_part <= 0.2 ? Sharing::True : Sharing::Mixed;
}

Judgement judge_line(const LineEvidence& line, const Recording& recording) {
  const std::map<int, ThreadBytes> threads = bytes_by_thread(line, recording);
  Judgement judgement;
  double falsely = 0;
  double total = 0;
  for (const ThreadPair& pair : line.pairs) {
    const auto first = threads.find(pair.first_tid);
    const auto second = threads.find(pair.second_tid);
    if (first == threads.end() || second == threads.end()) continue;
    for (const auto& [victim, other] : {std::pair(first, second), std::pair(second, first)}) {
      const Conflict conflict =
          conflict_between(victim->second, other->second, line.size, judgement);
      if (conflict.falsely + conflict.truly == 0) continue;
      falsely += double(pair.count) * conflict.falsely / (conflict.falsely + conflict.truly);
      total += double(pair.count);
    }
  }
  if (total > 0) {
    judgement.false_part = falsely / total;
  } else {
    judgement.false_part = line.same_bytes == 0 ? 1 : 0;
  }
  return avoid_each_other(line, judgement) ? Judgement{} : judgement;
}

}  // namespace contend
