#include "record/watch/handover_probe.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/keep_greatest.hpp"
#include "model/byte_mask.hpp"

namespace contend {
namespace {

// A line that changes hands less often than this costs under half a percent, however far it moves.
constexpr uint64_t kAtOnceNs = 50'000;

}  // namespace

void LatestUsers::note(const ObservedAccess& access) {
  if (access.tid != tids[0]) tids = {access.tid, tids[0]};
  words |= 1U << (access.address % kLineBytes / kWatchedBytes);
  takes_lock |= access.kind == AccessKind::Swap;
}

// A lock is shared by its nature. With more words than slots, a thread could slip past.
bool LatestUsers::can_be_probed() const {
  return tids[1] != 0 && !takes_lock && size_t(std::popcount(words)) <= kWatchSlots;
}

ProbeCounts HandoverProbe::counts(MemoryLocation line) const {
  const auto found = counts_.find(line);
  return found == counts_.end() ? ProbeCounts{} : found->second;
}

bool HandoverProbe::is_unsettled(MemoryLocation line) const {
  const ProbeCounts so_far = counts(line);
  return so_far.together < 2 || so_far.together < so_far.apart;
}

WatchRequest HandoverProbe::start(MemoryLocation line, const LatestUsers& users,
                                  std::span<const ThreadTable::Active> active,
                                  ProcessTable& processes) {
  WatchRequest request;
  for (const int tid : users.tids) {
    const auto thread = std::ranges::find(active, tid, &ThreadTable::Active::tid);
    const auto start =
        thread != active.end() ? processes.address_of(thread->pid, line) : std::nullopt;
    if (!start) return {};
    for (uint64_t word = 0; word < kLineBytes / kWatchedBytes; ++word) {
      if ((users.words >> word & 1) == 0) continue;
      request.push_back(
          {.tid = tid, .address = *start + word * kWatchedBytes, .reads_too = true, .hits = 1});
    }
  }
  line_ = line;
  tids_ = users.tids;
  traps_.clear();
  return request;
}

void HandoverProbe::note_trap(int tid, uint64_t time_ns) {
  if (line_) traps_.emplace_back(tid, time_ns);
}

void HandoverProbe::finish(uint64_t armed_ns, uint64_t now_ns, const ThreadTable& threads) {
  const MemoryLocation line = *std::exchange(line_, std::nullopt);
  if (traps_.empty()) return;
  // A line that is forgotten while still in use is unsettled again, and so is probed anew.
  if (counts_.size() >= kMostLines) {
    keep_greatest(counts_, kMostLines / 2,
                  [](const auto& each) { return each.second.together + each.second.apart; });
  }
  const int other = traps_[0].first == tids_[0] ? tids_[1] : tids_[0];
  const auto second = std::ranges::find(traps_, other, &std::pair<int, uint64_t>::first);
  const uint64_t waited_ns =
      threads.running_between(other, std::max(armed_ns, traps_[0].second),
                              second != traps_.end() ? second->second : now_ns);
  // While the first thread is trapped, the other may be waiting for it.
  const uint64_t excused_ns = kAtOnceNs + trap_ns_ * (second - traps_.begin() + 1);
  if (waited_ns > excused_ns) {
    ++counts_[line].apart;
  } else if (second != traps_.end()) {
    ++counts_[line].together;
  }
}

}  // namespace contend
