// Divides exact totals by sampled weights, and reads quantiles from histograms.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/futex.hpp"

namespace contend::locks {

// The parts add up to the total. They are equal when every weight is 0.
std::vector<uint64_t> apportion(uint64_t total, std::span<const double> weights);

// The buckets may come in any order, and more than once.
uint64_t histogram_quantile(std::span<const WaitBucket> buckets, double fraction, uint64_t max_ns);

}  // namespace contend::locks
