// Counts the samples at each fence, in bounded memory.
#pragma once

#include <map>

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

}  // namespace contend
