// Order statistics of small samples.
#pragma once

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

namespace contend {

// Interpolates between neighbours. `values` must not be empty.
inline double quantile(std::vector<double> values, double fraction) {
  assert(!values.empty());
  std::sort(values.begin(), values.end());
  const double position = fraction * double(values.size() - 1);
  const auto below = size_t(position);
  const size_t above = std::min(below + 1, values.size() - 1);
  return values[below] + (values[above] - values[below]) * (position - double(below));
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace contend
