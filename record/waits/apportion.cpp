#include "record/waits/apportion.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace contend::locks {

std::vector<uint64_t> apportion(uint64_t total, std::span<const double> weights) {
  const double whole = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<uint64_t> parts;
  double so_far = 0;
  uint64_t given = 0;
  for (const double weight : weights) {
    so_far += whole > 0 ? weight / whole : 1.0 / double(weights.size());
    const bool last = parts.size() + 1 == weights.size();
    const uint64_t due =
        last ? total : std::min(total, uint64_t(std::round(so_far * double(total))));
    parts.push_back(due - given);
    given = due;
  }
  return parts;
}

uint64_t histogram_quantile(std::span<const WaitBucket> buckets, double fraction, uint64_t max_ns) {
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> merged;
  uint64_t total = 0;
  for (const WaitBucket& bucket : buckets) {
    merged[{bucket.low_ns, std::min(bucket.high_ns, max_ns)}] += bucket.count;
    total += bucket.count;
  }
  auto rank = uint64_t(std::ceil(fraction * double(total)));
  if (rank >= total) return max_ns;
  for (const auto& [range, count] : merged) {
    if (rank <= count && count > 0) {
      const double position = (double(rank) - 0.5) / double(count);
      return range.first + uint64_t(position * double(range.second - range.first));
    }
    rank -= count;
  }
  return max_ns;
}

}  // namespace contend::locks
