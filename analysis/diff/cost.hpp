// The one rule by which a finding costs more in one run than in another. docs/diff.md states it.
#pragma once

#include "model/portion.hpp"

namespace contend {

struct Cost {
  Portion portion;      // in observations: samples, or a lock's long waits
  double grain_ns = 0;  // the time that one observation stands for; 0 when it stands for none
  double stall = 0;     // the observations that one stall of a lock's holder may have caused

  double share() const { return portion.share(); }
  double whole_ns() const { return portion.whole * grain_ns; }
  double steady_share() const {
    return Portion{portion.part - stall, portion.whole - stall}.share();
  }
  // The ends of its interval. One stall proves nothing, however long.
  double least() const;
  double most() const;
  // The same share in observations of another length.
  Cost in_grains_of(double other_ns) const;
  // The same observations, as part of a run that is `factor` times as long.
  Cost in_run_scaled_by(double factor) const;
};

// Whether a share is higher than another by more than runs of one program differ.
bool beyond_variation(double share, double other_share);

// Whether it is so even at the least of `cost` and the most of `other`.
bool clearly_costlier(const Cost& cost, const Cost& other);

// The same for the time itself, where some amount of work takes these times in all.
bool clearly_longer(const Cost& cost, double work_ns, const Cost& other, double other_work_ns);

}  // namespace contend
