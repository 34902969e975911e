#include "render/diff/diff_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/function_names.hpp"
#include "render/numbers.hpp"
#include "render/processes.hpp"
#include "render/report_words.hpp"

namespace contend {

std::string diff_summary(const Diff& diff) {
  std::vector<std::string> counts;
  for (int number = 0; number < kChangeKinds; ++number) {
    const auto kind = ChangeKind(number);
    if (diff.count(kind) > 0)
      counts.push_back(fmt::format("{} {}", diff.count(kind), to_string(kind)));
  }
  const std::string listed =
      counts.empty()
          ? fmt::format("Neither run has a finding of {} or more.", format_percent(diff.min_share))
          : fmt::format("{}.", fmt::join(counts, ", "));
  if (!diff.conclusive()) return listed + " The comparison is inconclusive.";
  const bool maybe_new = diff.count(ChangeKind::New) > 0 ||
                         std::ranges::any_of(diff.changes, &Change::might_be_new) ||
                         (diff.before.locks.observed && !diff.after.locks.observed) ||
                         !diff.after.locks.unseen.empty();
  return counts.empty() || maybe_new ? listed : listed + " Nothing is new.";
}

std::vector<std::string> diff_cautions(const Diff& diff) {
  std::vector<std::string> cautions = diff.warnings;
  if (!diff.before.quality.conclusive)
    cautions.push_back("The earlier run is inconclusive. " + diff.before.quality.reason);
  if (!diff.after.quality.conclusive)
    cautions.push_back("The later run is inconclusive. " + diff.after.quality.reason);
  return cautions;
}

std::string share_phrase(const ChangeSide& side) {
  if (!side.finding) return "not seen";
  const std::string low = format_percent(side.cost.portion.low());
  const std::string high = format_percent(side.cost.portion.high());
  const std::string share = format_percent(side.cost.share());
  return low == high ? share : fmt::format("{} ({} to {})", share, low, high);
}

std::string subject_phrase(const Diff& diff, const Change& change) {
  const Finding& finding = change.latest();
  const bool several = diff.before.several_processes || diff.after.several_processes;
  std::string subject = finding.subject + (finding.in_kernel ? " in the kernel" : "");
  if (!several || finding.processes.empty()) return subject;
  return subject + ", in " + processes_phrase(finding.processes);
}

std::string kind_phrase(FindingKind kind) {
  switch (kind) {
    case FindingKind::FalseSharing: return verdict_phrase(Sharing::False);
    case FindingKind::TrueSharing: return verdict_phrase(Sharing::True);
    case FindingKind::Mixed: return verdict_phrase(Sharing::Mixed);
    case FindingKind::Fence: return "costly fence";
    case FindingKind::Lock: break;
  }
  return "contended lock";
}

std::string place_phrase(const Whereabouts& where) {
  return short_name(where.chief_function) +
         (where.chief_source.empty() ? "" : " at " + where.chief_source);
}

std::string gain_phrase(const Diff& diff, const Change& change) {
  const bool fixed = change.kind == ChangeKind::Fixed;
  const Finding& finding = fixed ? change.before.finding.value() : change.latest();
  if (!is_sharing(finding.kind) || !(fixed || needs_advice(change))) return "";
  const Gain& gain = line_of(finding, fixed ? diff.before : diff.after).gain;
  if (!gain.range) return "";
  return fmt::format("{} predicted to gain {}.", fixed ? "The fix was" : "A fix is",
                     speed_up_phrase(*gain.range));
}

bool needs_advice(const Change& change) { return change.kind <= ChangeKind::Moved; }

}  // namespace contend
