#include "record/waits/sample_thinning.hpp"

#include <algorithm>
#include <tuple>

namespace contend::locks {
namespace {

WaitSample joined(const WaitSample& one, const WaitSample& other, std::minstd_rand& random) {
  const uint64_t weight_ns = one.weight_ns + other.weight_ns;
  const double drawn_ns = std::uniform_real_distribution<>(0, double(weight_ns))(random);
  WaitSample kept = drawn_ns < double(one.weight_ns) ? one : other;
  kept.weight_ns = weight_ns;
  kept.samples = one.samples + other.samples;
  return kept;
}

// Joins neighbours among the first `count`, where they are of one sort.
void join_pairs(std::vector<WaitSample>& samples, size_t count, const auto& sort_of,
                std::minstd_rand& random) {
  std::vector<WaitSample> kept;
  for (size_t index = 0; index < samples.size(); ++index) {
    const WaitSample& sample = samples[index];
    const bool pair = index + 1 < count && sort_of(sample) == sort_of(samples[index + 1]);
    kept.push_back(pair ? joined(sample, samples[++index], random) : sample);
  }
  std::ranges::stable_sort(kept, {}, &WaitSample::time_ns);
  samples = std::move(kept);
}

}  // namespace

void join_like_samples(std::vector<WaitSample>& samples, std::minstd_rand& random) {
  const auto sort_of = [](const WaitSample& sample) {
    return std::tuple(sample.stack, sample.call.kind, sample.call.by_layout, sample.open,
                      sample.timed_out);
  };
  std::ranges::stable_sort(samples, {}, sort_of);
  join_pairs(samples, samples.size(), sort_of, random);
}

void join_light_samples(std::vector<WaitSample>& samples, std::minstd_rand& random) {
  const auto sort_of = [](const WaitSample& sample) { return sample.open; };
  std::ranges::stable_sort(samples, {}, &WaitSample::weight_ns);
  join_pairs(samples, samples.size() / 2 + 1, sort_of, random);
}

}  // namespace contend::locks
