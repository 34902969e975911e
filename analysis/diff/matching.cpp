#include "analysis/diff/matching.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace contend {
namespace {

bool same_names(const Finding& one, const Finding& other) {
  return std::ranges::any_of(one.names,
                             [&](const auto& named) { return other.names.contains(named.first); });
}

// A field was renamed, or only one build has debug information.
bool same_call_site(const Finding& one, const Finding& other) {
  if (!overlap(one.functions, other.functions)) return false;
  return one.types.empty() || other.types.empty() || overlap(one.types, other.types);
}

// A fence's only name is its place, so inlining can change it; its line of source stays.
bool same_source(const Finding& one, const Finding& other) {
  return one.kind == FindingKind::Fence &&
         overlap(one.names.begin()->second.sources, other.names.begin()->second.sources);
}

bool same_anonymous_place(const Finding& one, const Finding& other) {
  return overlap(one.anonymous_places, other.anonymous_places);
}

bool comparable(const Finding& one, const Finding& other) {
  if (!same_program(one, other)) return false;
  return one.kind == other.kind || (is_sharing(one.kind) && is_sharing(other.kind));
}

}  // namespace

std::vector<Match> match_findings(const std::vector<Finding>& before,
                                  const std::vector<Finding>& after) {
  const size_t total = before.size() + after.size();
  boost::disjoint_sets_with_storage<> kin(total);
  std::vector<bool> matched(total);
  for (const auto same : {same_names, same_call_site, same_source, same_anonymous_place}) {
    const std::vector<bool> taken = matched;
    for (size_t old = 0; old < before.size(); ++old) {
      for (size_t now = before.size(); now < total && !taken[old]; ++now) {
        const Finding& later = after[now - before.size()];
        if (taken[now] || !comparable(before[old], later) || !same(before[old], later)) continue;
        kin.union_set(old, now);
        matched[old] = matched[now] = true;
      }
    }
  }
  std::map<size_t, Match> by_root;
  for (size_t old = 0; old < before.size(); ++old)
    by_root[kin.find_set(old)].before.push_back(&before[old]);
  for (size_t now = 0; now < after.size(); ++now)
    by_root[kin.find_set(before.size() + now)].after.push_back(&after[now]);
  std::vector<Match> matches;
  matches.reserve(by_root.size());
  for (auto& [root, match] : by_root) matches.push_back(std::move(match));
  return matches;
}

}  // namespace contend
