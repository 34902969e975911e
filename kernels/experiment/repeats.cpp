#include "kernels/experiment/repeats.hpp"

#include <algorithm>

#include "kernels/calibration/calibration.hpp"

namespace contend::kernels {
namespace {

constexpr double kMostLostShare = 0.1;

}  // namespace

bool Repeat::is_sound() const {
  return lost_share <= kMostLostShare &&
         (links.empty() || same_placement(links.front(), links.back()));
}

bool Repeat::is_sound_under(const std::optional<sim::Link>& link) const {
  return is_sound() && (links.empty() || (link && same_placement(links.front(), *link)));
}

size_t count_sound(const std::vector<Repeat>& repeats, const std::optional<sim::Link>& link) {
  return std::ranges::count_if(repeats,
                               [&](const Repeat& one) { return one.is_sound_under(link); });
}

std::optional<sim::Link> usual_placement(const std::vector<Repeat>& repeats) {
  std::vector<sim::Link> links;
  for (const Repeat& repeat : repeats) {
    if (repeat.is_sound()) links.insert(links.end(), repeat.links.begin(), repeat.links.end());
  }
  return links.empty() ? std::nullopt : std::optional(usual_link(links));
}

}  // namespace contend::kernels
