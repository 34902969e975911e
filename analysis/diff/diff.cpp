#include "analysis/diff/diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "analysis/diff/matching.hpp"

namespace contend {
namespace {

ChangeSide side_of(const std::vector<const Finding*>& findings, double samples) {
  if (findings.empty()) return {.portion = {0, samples}};
  Finding sum = *findings.front();
  double share = 0;
  double false_share = 0;
  for (const Finding* finding : findings) {
    share += finding->portion.share();
    false_share += finding->portion.share() * finding->false_part;
    sum.names.insert(finding->names.begin(), finding->names.end());
    sum.all_names.insert(finding->all_names.begin(), finding->all_names.end());
  }
  sum.portion.part = share * sum.portion.whole;
  if (share > 0) sum.false_part = false_share / share;
  return {sum, sum.portion};
}

std::vector<std::string> names_missing_from(const Finding& other, const Finding& finding) {
  std::vector<std::string> missing;
  for (const auto& [name, where] : finding.names) {
    if (!other.all_names.contains(name)) missing.push_back(name);
  }
  return missing;
}

template <typename Set>
bool differ(const Set& one, const Set& other) {
  return !one.empty() && !other.empty() && !overlap(one, other);
}

std::string how_name_moved(const std::string& name, const Whereabouts& old,
                           const Whereabouts& now) {
  if (differ(old.offsets, now.offsets)) {
    return fmt::format("{} went from byte {} to byte {}, and still shares a line.", name,
                       *old.offsets.begin(), *now.offsets.begin());
  }
  if (differ(old.functions, now.functions)) {
    return fmt::format("{} was used in {}, and now in {}.", name, old.chief_function,
                       now.chief_function);
  }
  if (!differ(old.sources, now.sources)) return "";
  return fmt::format("{} was used at {}, and now at {}.", name, old.chief_source, now.chief_source);
}

// Empty when it has not. A name that only comes or only goes may have been missed by chance.
std::string how_it_moved(const Finding& old, const Finding& now) {
  const auto gone = names_missing_from(now, old);
  const auto come = names_missing_from(old, now);
  if (!gone.empty() && !come.empty()) {
    return fmt::format("It was at {}, and is now at {}.", fmt::join(gone, ", "),
                       fmt::join(come, ", "));
  }
  for (const auto& [name, where] : now.names) {
    const auto earlier = old.names.find(name);
    if (earlier == old.names.end()) continue;
    if (std::string text = how_name_moved(name, earlier->second, where); !text.empty()) return text;
  }
  return "";
}

bool false_sharing_arrived(const Change& change) {
  constexpr double kClearRise = 0.3;
  if (!change.before.finding || !change.after.finding) return false;
  const Finding& old = *change.before.finding;
  const Finding& now = *change.after.finding;
  const auto falsely = [](const Finding& finding) {
    return Portion{finding.portion.part * finding.false_part, finding.portion.whole};
  };
  return old.kind == FindingKind::TrueSharing && now.false_part > old.false_part + kClearRise &&
         falsely(now).clearly_above(falsely(old));
}

class ChangeJudge {
 public:
  explicit ChangeJudge(const Diff& diff) : diff_(diff) {
    for (const LineFinding& line : diff.before.lines) unshared_before_ -= line.share;
  }

  void judge(Change& change) const {
    const Portion& after = change.after.portion;
    Portion before = change.before.portion;
    // Curing a line raises the share of everything else.
    if (change.latest().kind == FindingKind::Fence && after.share() > before.share())
      before.whole = std::max(before.part, before.whole * unshared_before_);
    const bool rose = after.clearly_above(before);
    // With no trace of it left, and no gate at stake, the usual intervals are enough.
    const bool fell = change.after.finding ? change.before.portion.clearly_above(after)
                                           : change.before.portion.low() > after.high();
    if (change.before.finding && change.after.finding)
      change.detail = how_it_moved(*change.before.finding, *change.after.finding);

    if (false_sharing_arrived(change)) {
      change.kind = ChangeKind::New;
      change.detail = "The line was truly shared before. The false sharing is new.";
    } else if (!counts(change.before) && (rose || !change.before.finding)) {
      judge_arrival(change, rose);
    } else if (!counts(change.after) && (fell || !change.after.finding)) {
      judge_departure(change, fell);
    } else if (rose || fell) {
      change.kind = rose ? ChangeKind::Worse : ChangeKind::Better;
    } else if (!change.detail.empty()) {
      change.kind = ChangeKind::Moved;
    }
  }

  bool counts(const ChangeSide& side) const {
    return side.finding && side.portion.share() >= diff_.min_share;
  }

 private:
  void judge_arrival(Change& change, bool rose) const {
    const FindingKind kind = change.latest().kind;
    const bool blind = !blind_to(kind, diff_.before).empty();
    change.kind = rose && !blind ? ChangeKind::New : ChangeKind::Uncertain;
    if (change.kind == ChangeKind::New) return;
    change.detail = blind ? "The earlier run could not have shown it."
                          : "The earlier run could have missed it by chance. Record for longer.";
    change.might_be_new =
        (blind || kind != FindingKind::Fence) && change.after.portion.low() >= diff_.min_share;
  }

  void judge_departure(Change& change, bool fell) const {
    const bool blind = !blind_to(change.latest().kind, diff_.after).empty();
    change.kind = fell && !blind ? ChangeKind::Fixed : ChangeKind::Uncertain;
    if (change.kind == ChangeKind::Fixed) return;
    change.detail = blind ? "The later run could not have shown it."
                          : "The later run could have missed it by chance. Record for longer.";
  }

  const Diff& diff_;
  double unshared_before_ = 1;
};

bool is_part_of(const Finding& line, const Finding& fence) {
  const auto in_same_module = [&](const auto& place) {
    return !fence.anonymous_places.empty() && fence.anonymous_places.begin()->first == place.first;
  };
  return same_program(line, fence) && (overlap(fence.functions, line.functions) ||
                                       std::ranges::any_of(line.anonymous_places, in_same_module));
}

// A locked instruction on a shared line is part of that line's finding. When the line is cured the
// instruction is still there, and it is no news.
void drop_fences_of_lines(std::vector<Finding>& before, std::vector<Finding>& after,
                          double min_share) {
  std::vector<Finding> lines;
  for (const std::vector<Finding>* findings : {&before, &after}) {
    for (const Finding& finding : *findings) {
      if (is_sharing(finding.kind) && finding.portion.share() >= min_share)
        lines.push_back(finding);
    }
  }
  const auto of_a_line = [&](const Finding& finding) {
    return finding.kind == FindingKind::Fence &&
           std::ranges::any_of(lines,
                               [&](const Finding& line) { return is_part_of(line, finding); });
  };
  std::erase_if(before, of_a_line);
  std::erase_if(after, of_a_line);
}

std::set<std::string> programs_in(const Report& report) {
  std::set<std::string> names;
  for (const ThreadSummary& thread : report.threads) names.insert(thread.program.name);
  for (const auto* waits : {&report.locks.locks, &report.locks.idle}) {
    for (const WaitFinding& wait : *waits) {
      for (const Owner& process : wait.processes) names.insert(process.program.name);
    }
  }
  names.erase("");
  return names;
}

std::vector<Finding> findings_beside(const Report& report, const Report& other) {
  const std::set<std::string> other_programs = programs_in(other);
  std::vector<Finding> findings = findings_of(report);
  for (Finding& finding : findings) {
    for (const Owner& process : finding.processes) {
      if (other_programs.contains(process.program.name))
        finding.programs.insert(process.program.name);
    }
  }
  return findings;
}

std::vector<std::string> diff_warnings(const Report& before, const Report& after) {
  std::vector<std::string> warnings;
  if (before.quality.method.name != after.quality.method.name) {
    warnings.push_back(
        fmt::format("The runs were sampled differently ({} and {}), so their shares may differ.",
                    before.quality.method.name, after.quality.method.name));
  }
  if (before.threads.size() > 1 && after.threads.size() == 1)
    warnings.emplace_back("Only one thread was active in the later run. Was it under load?");
  if (before.locks.observed != after.locks.observed)
    warnings.emplace_back("Only one of the runs observed locks.");
  return warnings;
}

}  // namespace

const char* to_string(ChangeKind kind) {
  constexpr std::array<const char*, kChangeKinds> kNames = {
      "new", "worse", "moved", "fixed", "better", "uncertain", "unchanged"};
  return kNames.at(size_t(kind));
}

size_t Diff::count(ChangeKind kind) const {
  return std::ranges::count(changes, kind, &Change::kind);
}

Diff make_diff(Report before, Report after, double min_share) {
  Diff diff{std::move(before), std::move(after), min_share};
  diff.warnings = diff_warnings(diff.before, diff.after);
  std::vector<Finding> earlier = findings_beside(diff.before, diff.after);
  std::vector<Finding> later = findings_beside(diff.after, diff.before);
  drop_fences_of_lines(earlier, later, min_share);

  const ChangeJudge judge(diff);
  for (const Match& match : match_findings(earlier, later)) {
    Change change{.before = side_of(match.before, double(diff.before.quality.counts.samples)),
                  .after = side_of(match.after, double(diff.after.quality.counts.samples))};
    if (!judge.counts(change.before) && !judge.counts(change.after)) continue;
    judge.judge(change);
    diff.changes.push_back(std::move(change));
  }
  std::ranges::stable_sort(diff.changes, {}, [](const Change& change) {
    return std::pair(change.kind,
                     -std::max(change.before.portion.share(), change.after.portion.share()));
  });
  return diff;
}

}  // namespace contend
