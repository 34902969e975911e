// The native passes of one point, and which of them can be compared with each other.
#pragma once

#include "kernels/execute.hpp"

namespace contend::kernels {

struct Repeat {
  Readings readings;
  double lost_share = 0;
  std::vector<sim::Link> links;  // before and after; none when the point needs no second CPU

  // Its threads had their CPUs throughout, and those did not move.
  bool is_sound() const;
  bool is_sound_under(const std::optional<sim::Link>& link) const;
};

size_t count_sound(const std::vector<Repeat>& repeats, const std::optional<sim::Link>& link);

// The placement of most of the sound repeats, if any of them has one.
std::optional<sim::Link> usual_placement(const std::vector<Repeat>& repeats);

}  // namespace contend::kernels
