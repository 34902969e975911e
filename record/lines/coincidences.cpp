#include "record/lines/coincidences.hpp"

#include <algorithm>
#include <unordered_map>

namespace contend {
namespace {

// A timer's interrupt holds its thread about this long, and it hands nothing over meanwhile.
constexpr uint64_t kMomentNs = 25'000;
// A thread's chance of being on the line is that of its samples within so many periods, because
// programs have phases.
constexpr uint64_t kNearbyPeriods = 16;
// Bounds the work on a machine with many CPUs.
constexpr size_t kMostCompanions = 8;

}  // namespace

Coincidences count_coincidences(std::span<const ObservedAccess> accesses, uint64_t period_ns,
                                const ThreadTable& threads) {
  std::unordered_map<int, std::vector<uint64_t>> visits;
  for (const ObservedAccess& access : accesses) {
    if (access.sighting == Sighting::Watched || access.precise.present) continue;
    std::vector<uint64_t>& times = visits[access.tid];
    if (times.empty() || times.back() != access.time_ns) times.push_back(access.time_ns);
  }
  Coincidences found;
  const uint64_t reach_ns = kNearbyPeriods * period_ns;
  for (const auto& [tid, times] : visits) {
    for (const uint64_t time_ns : times) {
      const auto later = threads.samples_from(time_ns);
      for (const auto& other : later.first(std::min(later.size(), kMostCompanions + 1))) {
        if (other.time_ns > time_ns + kMomentNs) break;
        const auto user = visits.find(other.tid);
        if (other.tid == tid || user == visits.end()) continue;
        const uint64_t from_ns = time_ns - std::min(time_ns, reach_ns);
        const auto nearby = std::ranges::upper_bound(user->second, time_ns + reach_ns) -
                            std::ranges::lower_bound(user->second, from_ns);
        const size_t samples = threads.samples_between(other.tid, from_ns, time_ns + reach_ns);
        found.seen += std::ranges::binary_search(user->second, other.time_ns) ? 1 : 0;
        found.expected += double(nearby) / double(std::max<size_t>(samples, 1));
      }
    }
  }
  return found;
}

}  // namespace contend
