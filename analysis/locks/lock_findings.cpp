#include "analysis/locks/lock_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace contend {
namespace {

std::vector<WaitSite> ranked_sites(const std::vector<WaitSiteEvidence>& evidence,
                                   const LockProfile& profile) {
  std::vector<WaitSite> sites;
  sites.reserve(evidence.size());
  for (const WaitSiteEvidence& site : evidence) {
    sites.push_back({profile.stacks[site.stack], site.wait_ns, site.samples});
  }
  std::ranges::stable_sort(sites, std::greater<>(), &WaitSite::wait_ns);
  return sites;
}

std::string lock_advice(const WaitFinding& lock) {
  const FutexTally& tally = lock.tally;
  if (tally.open == tally.waits() && tally.open > 0) {
    return "No wait for it ended. Look for a thread that never releases it, or for two locks that "
           "are taken in different orders.";
  }
  if (lock.name.starts_with("malloc's")) {
    return "Allocate less often, or use an allocator with larger per-thread caches.";
  }
  if (lock.instances > 4 && lock.hottest_ns > tally.wait_ns / 2) {
    return "One instance has most of the waiting. Spread the work more evenly over them.";
  }
  if (tally.never_slept > tally.waits()) {
    return "It is held briefly but taken very often. Batch the work, shard the lock, or keep the "
           "data per thread.";
  }
  const Frame* holder = lock.holders.empty() ? nullptr : user_frame(lock.holders[0].stack);
  if (holder == nullptr || holder->library)
    return "Hold it for less time, or split what it guards.";
  return fmt::format("Do less in {} while the lock is held, or split what it guards.",
                     holder->function);
}

// Threads are read one after another, so only waits that have lasted can show a true cycle.
void mark_deadlocks(std::vector<OpenWait>& waits) {
  constexpr uint64_t kLastingNs = 20'000'000;
  std::map<int, int> waits_for;
  for (const OpenWait& wait : waits) {
    if (wait.owner_tid != 0 && wait.wait_ns >= kLastingNs) waits_for[wait.tid] = wait.owner_tid;
  }
  for (OpenWait& wait : waits) {
    auto link = waits_for.find(wait.tid);
    for (size_t step = 0; step < waits_for.size() && link != waits_for.end(); ++step) {
      wait.deadlocked = link->second == wait.tid;
      if (wait.deadlocked) break;
      link = waits_for.find(link->second);
    }
  }
}

}  // namespace

LockFindings find_locks(const LockProfile& profile) {
  LockFindings findings{profile.observed, profile.reason, profile.totals};
  findings.unattributed_ns = profile.totals.tally().wait_ns;
  for (const WaitEvidence& evidence : profile.waits) {
    findings.unattributed_ns -= std::min(findings.unattributed_ns, evidence.tally.wait_ns);
    WaitFinding finding{evidence, "", ranked_sites(evidence.waiters, profile),
                        ranked_sites(evidence.holders, profile)};
    if (is_lock(finding.kind)) finding.advice = lock_advice(finding);
    (is_lock(finding.kind) ? findings.locks : findings.idle).push_back(std::move(finding));
  }
  for (auto* list : {&findings.locks, &findings.idle}) {
    std::ranges::stable_sort(*list, std::greater<>(),
                             [](const WaitFinding& each) { return each.tally.wait_ns; });
  }
  for (const OpenWaitEvidence& open : profile.open) {
    findings.open.push_back({open, profile.stacks[open.stack]});
  }
  mark_deadlocks(findings.open);
  std::ranges::stable_sort(findings.open, std::greater<>(), [](const OpenWait& wait) {
    return std::tuple(wait.deadlocked, is_lock(wait.kind), wait.wait_ns);
  });
  return findings;
}

bool has_valid_stacks(const LockProfile& profile) {
  const auto valid = [&](const auto& each) { return each.stack < profile.stacks.size(); };
  return std::ranges::all_of(profile.open, valid) &&
         std::ranges::all_of(profile.waits, [&](const WaitEvidence& wait) {
           return std::ranges::all_of(wait.waiters, valid) &&
                  std::ranges::all_of(wait.holders, valid);
         });
}

}  // namespace contend
