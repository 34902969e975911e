#include "analysis/diff/cost.hpp"

namespace contend {
namespace {

// A diff compares many findings, and samples close in time are not independent.
constexpr double kStandardErrors = 3;

// What a transfer or a wait costs depends on which cores the threads got and on what else ran. That
// holds for a whole run, so no number of samples averages it out.
constexpr double kRunToRun = 2;

// A share cannot double once it is over a half, but its time against the rest of the program's can.
// The last tenth is start-up and moments when a thread ran alone, and says nothing of the finding.
double odds_of(double share) {
  constexpr double kSaturated = 0.9;
  share = std::min(share, kSaturated);
  return share / (1 - share);
}

}  // namespace

double Cost::least() const {
  return Portion{portion.part - stall, portion.whole - stall}.low(kStandardErrors);
}

double Cost::most() const { return portion.high(kStandardErrors); }

Cost Cost::in_grains_of(double other_ns) const {
  if (other_ns == grain_ns) return *this;
  const double scale = grain_ns / other_ns;
  return {{portion.part * scale, portion.whole * scale}, other_ns, stall * scale};
}

Cost Cost::in_run_scaled_by(double factor) const {
  return {{portion.part, std::max(portion.part, portion.whole * factor)}, grain_ns, stall};
}

bool beyond_variation(double share, double other_share) {
  return odds_of(share) > kRunToRun * odds_of(other_share);
}

bool clearly_costlier(const Cost& cost, const Cost& other) {
  return beyond_variation(cost.least(), other.most());
}

bool clearly_longer(const Cost& cost, double work_ns, const Cost& other, double other_work_ns) {
  return cost.least() * work_ns > kRunToRun * other.most() * other_work_ns;
}

}  // namespace contend
