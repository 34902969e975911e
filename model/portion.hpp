// A share of the samples, with its sampling error.
#pragma once

#include <algorithm>
#include <cmath>

namespace contend {

struct Portion {
  double part = 0;
  double whole = 0;

  double share() const { return whole > 0 ? std::min(part / whole, 1.0) : 0; }
  // The ends of Wilson's score interval, which also holds for a part of 0.
  double low(double sigmas = 2) const { return part > 0 ? bound(-sigmas) : 0; }
  double high(double sigmas = 2) const { return whole > 0 ? bound(sigmas) : 1; }

  // Samples close in time are not independent, and a diff makes many comparisons, so this asks for
  // far more than the usual two standard errors.
  bool clearly_above(const Portion& other) const {
    constexpr double kSigmas = 3;
    return low(kSigmas) > other.high(kSigmas);
  }

 private:
  double bound(double z) const {
    if (whole <= 0) return 0;
    const double p = share();
    const double spread = std::sqrt(p * (1 - p) / whole + z * z / (4 * whole * whole));
    return std::clamp((p + z * z / (2 * whole) + z * spread) / (1 + z * z / whole), 0.0, 1.0);
  }
};

}  // namespace contend
