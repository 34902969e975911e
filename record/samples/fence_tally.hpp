// Counts the samples at each fence, in bounded memory.
#pragma once

#include <map>
#include <unordered_map>

#include "model/recording.hpp"
#include "record/target/site_table.hpp"

namespace contend {

struct FenceKey {
  SiteId site;
  SiteId waited_for;  // the access that it was charged to, or its own site
  auto operator<=>(const FenceKey&) const = default;
};

using FenceTally = std::map<FenceKey, FenceEvidence>;

constexpr size_t kFencesKeptApart = 1024;
constexpr size_t kMostFences = 20'000;

// Every process has sites of its own. Once there are many fences, those at the same place in the
// same files and program become one, with all their samples. If there are still too many, the
// coldest go.
void fold_fences(FenceTally& fences, const SiteTable& sites);

// Gives each fence the contended share of the access that it waited for. `contended` has the
// samples of sites on shared lines. Lines and fences fold apart, so sites are matched by place.
FenceTally with_contention(FenceTally fences, const std::unordered_map<SiteId, uint64_t>& contended,
                           const SiteTable& sites);

}  // namespace contend
