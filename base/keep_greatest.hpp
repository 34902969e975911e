// Holds a table to a size.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace contend {

// Erases all but `count` entries of a map or a set: those for which `worth` is greatest.
template <typename Map, typename Worth>
void keep_greatest(Map& map, size_t count, const Worth& worth) {
  if (map.size() <= count) return;
  using Ranked = std::pair<std::decay_t<decltype(worth(*map.begin()))>, typename Map::iterator>;
  std::vector<Ranked> ranked;
  ranked.reserve(map.size());
  for (auto entry = map.begin(); entry != map.end(); ++entry)
    ranked.emplace_back(worth(*entry), entry);
  std::ranges::nth_element(ranked, ranked.begin() + ptrdiff_t(count), std::greater<>(),
                           &Ranked::first);
  for (const Ranked& lesser : std::span(ranked).subspan(count)) map.erase(lesser.second);
}

}  // namespace contend
