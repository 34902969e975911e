#include "record/samples/fence_tally.hpp"

#include <tuple>

#include "base/keep_greatest.hpp"
#include "record/target/code_places.hpp"

namespace contend {

void fold_fences(FenceTally& fences, const SiteTable& sites) {
  if (fences.size() <= kFencesKeptApart) return;
  const auto places_of = [&](SiteId id) { return code_places(*sites[id].image, sites[id].calls); };
  std::map<std::tuple<Program, std::vector<CodePlace>, CodePlace>, FenceTally::iterator> hottest;
  for (auto next = fences.begin(); next != fences.end();) {
    auto fence = next++;
    const auto [entry, added] =
        hottest.try_emplace({sites[fence->first.site].image->program, places_of(fence->first.site),
                             places_of(fence->first.waited_for).front()},
                            fence);
    if (added) continue;
    if (fence->second.samples > entry->second->second.samples) std::swap(fence, entry->second);
    entry->second->second.samples += fence->second.samples;
    fences.erase(fence);
  }
  keep_greatest(fences, kMostFences, [](const auto& fence) { return fence.second.samples; });
}

}  // namespace contend
