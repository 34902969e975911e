#include "analysis/diff/matching.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace contend {
namespace {

bool comparable(const Finding& one, const Finding& other) {
  if (!same_program(one, other)) return false;
  return one.kind == other.kind || (is_sharing(one.kind) && is_sharing(other.kind));
}

template <typename Set>
Set over_names(const Finding& finding, Set Whereabouts::*set) {
  Set all;
  for (const auto& [name, where] : finding.names)
    all.insert((where.*set).begin(), (where.*set).end());
  return all;
}

// "hits" of "Stats::hits" and of "stats.hits".
std::set<std::string> members_of(const Finding& finding) {
  std::set<std::string> members;
  if (finding.named_by_code) return members;
  for (const auto& [name, where] : finding.names) {
    if (const size_t end = name.find_last_of(":."); end != std::string::npos)
      members.insert(name.substr(end + 1));
  }
  return members;
}

// The findings of one run that no name of the other run matched.
struct Unmatched {
  Match* match;
  Finding sum;
  std::set<std::string> members = members_of(sum);
  std::set<std::string> sources = over_names(sum, &Whereabouts::sources);
  std::set<uint64_t> offsets = over_names(sum, &Whereabouts::offsets);
};

bool same_members(const Unmatched& one, const Unmatched& other) {
  return !one.members.empty() && one.members == other.members;
}

// Fields were renamed, or only one build has debug information.
bool same_call_site(const Unmatched& one, const Unmatched& other) {
  if (!overlap(one.sum.functions, other.sum.functions)) return false;
  if (one.sum.kind == FindingKind::Fence) return overlap(one.sum.shapes, other.sum.shapes);
  return one.sum.types.empty() || other.sum.types.empty() ||
         overlap(one.sum.types, other.sum.types) || same_members(one, other);
}

// The function was renamed or inlined, perhaps with the type or with the fields.
bool same_source(const Unmatched& one, const Unmatched& other) {
  if (!overlap(one.sources, other.sources)) return false;
  if (one.sum.named_by_code || other.sum.named_by_code) return true;
  // A lock's wrapper is one line of source for every lock.
  if (one.sum.kind == FindingKind::Lock && overlap(one.sum.callers, other.sum.callers)) return true;
  return overlap(one.sum.types, other.sum.types) || same_members(one, other);
}

bool same_anonymous_place(const Unmatched& one, const Unmatched& other) {
  return overlap(one.sum.anonymous_places, other.sum.anonymous_places) &&
         (is_sharing(one.sum.kind) || overlap(one.sum.shapes, other.sum.shapes));
}

// The function was renamed and its lines moved. That leaves little, so the cost must agree too.
bool same_outline(const Unmatched& one, const Unmatched& other) {
  const Finding& old = one.sum;
  const Finding& now = other.sum;
  if (old.kind != now.kind || !overlap(old.shapes, now.shapes) || !overlap(old.files, now.files))
    return false;
  if (clearly_costlier(old.cost, now.cost) || clearly_costlier(now.cost, old.cost)) return false;
  if (old.named_by_code && now.named_by_code) return overlap(old.callers, now.callers);
  if (one.offsets != other.offsets) return false;
  const bool same_type = !one.members.empty() && overlap(old.types, now.types);
  return same_members(one, other) || (same_type && !one.offsets.empty());
}

// In the order of each one's first finding.
std::vector<Match> match_by_name(const std::vector<Finding>& before,
                                 const std::vector<Finding>& after) {
  std::vector<const Finding*> all;
  for (const auto* findings : {&before, &after}) {
    for (const Finding& finding : *findings) all.push_back(&finding);
  }
  boost::disjoint_sets_with_storage<> related(all.size());
  std::map<std::string, std::vector<size_t>> with_name;
  for (size_t index = 0; index < all.size(); ++index) {
    for (const auto& [name, where] : all[index]->names) {
      for (const size_t earlier : with_name[name]) {
        // Within a run, programs that the other run lacks must not pass for one.
        const bool same_run = (earlier < before.size()) == (index < before.size());
        if (same_run && all[earlier]->processes != all[index]->processes) continue;
        if (comparable(*all[earlier], *all[index])) related.union_set(earlier, index);
      }
      with_name[name].push_back(index);
    }
  }
  std::vector<Match> matches;
  std::map<size_t, size_t> match_of_root;
  for (size_t index = 0; index < all.size(); ++index) {
    const auto [entry, added] = match_of_root.try_emplace(related.find_set(index), matches.size());
    Match& match = added ? matches.emplace_back() : matches[entry->second];
    (index < before.size() ? match.before : match.after).push_back(all[index]);
  }
  return matches;
}

}  // namespace

std::vector<Match> match_findings(const std::vector<Finding>& before,
                                  const std::vector<Finding>& after) {
  std::vector<Match> matches = match_by_name(before, after);
  std::vector<Unmatched> gone;
  std::vector<Unmatched> come;
  for (Match& match : matches) {
    if (match.after.empty()) gone.push_back({&match, sum_of(match.before)});
    if (match.before.empty()) come.push_back({&match, sum_of(match.after)});
  }
  for (const auto same : {same_call_site, same_source, same_outline, same_anonymous_place}) {
    for (const Unmatched& old : gone) {
      if (!old.match->after.empty()) continue;
      const auto now = std::ranges::find_if(come, [&](const Unmatched& each) {
        return !each.match->after.empty() && comparable(old.sum, each.sum) && same(old, each);
      });
      if (now != come.end()) old.match->after.swap(now->match->after);
    }
  }
  std::erase_if(matches,
                [](const Match& match) { return match.before.empty() && match.after.empty(); });
  return matches;
}

}  // namespace contend
