#include "analysis/diff/gate.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

// A mixed line counts for each of its two kinds with that kind's part of its samples.
std::optional<Portion> portion_under(const GateRule& rule, const Finding& finding) {
  if (finding.kind == rule.kind) return finding.portion;
  if (finding.kind != FindingKind::Mixed || !is_sharing(rule.kind)) return std::nullopt;
  const double part =
      rule.kind == FindingKind::FalseSharing ? finding.false_part : 1 - finding.false_part;
  return Portion{finding.portion.part * part, finding.portion.whole};
}

void charge(const Finding& finding, const AcceptedFindings& accepted, GateResult& result) {
  if (accepted.covers(finding)) {
    ++result.accepted;
  } else {
    result.offences.push_back({finding, AcceptedFindings::entry_for(finding)});
  }
}

// What was seen fails a gate even when more could have been missed.
void conclude(GateResult& result, const char* offence, const std::string& doubt) {
  const size_t count = result.offences.size();
  if (count > 0) {
    result.outcome = GateOutcome::Failed;
    result.reason =
        fmt::format("{} {} {}.", count, count == 1 ? "finding is" : "findings are", offence);
  } else if (!doubt.empty()) {
    result.outcome = GateOutcome::Inconclusive;
    result.reason = doubt;
  } else if (result.accepted > 0) {
    result.reason = fmt::format("Nothing is {} but {} accepted.", offence, result.accepted);
  } else {
    result.reason = fmt::format("Nothing is {}.", offence);
  }
}

}  // namespace

GateRule parse_gate_rule(std::string_view text) {
  const auto refusal = [&](const char* cause) {
    return Error::usage(fmt::format("cannot use --fail-on {}", text), cause,
                        "Give false-sharing, true-sharing, fences or locks, with or without a "
                        "percentage: --fail-on false-sharing:5");
  };
  const size_t colon = text.find(':');
  const auto kind = parse_finding_kind(trim(text.substr(0, colon)));
  if (!kind) throw refusal("there is no such kind of finding");
  if (colon == std::string_view::npos) return {*kind};

  std::string number(trim(text.substr(colon + 1)));
  if (number.ends_with('%')) number.pop_back();
  char* end = nullptr;
  const double percent = std::strtod(number.c_str(), &end);
  const bool in_range = percent >= 0 && percent <= 100;
  if (number.empty() || *end != '\0' || !in_range)
    throw refusal("the limit is not a percentage from 0 to 100");
  return {*kind, percent / 100};
}

const char* to_string(GateOutcome outcome) {
  switch (outcome) {
    case GateOutcome::Passed: return "passed";
    case GateOutcome::Failed: return "failed";
    case GateOutcome::Inconclusive: break;
  }
  return "inconclusive";
}

GateResult check_report(const Report& report, const std::vector<GateRule>& rules, double min_share,
                        const AcceptedFindings& accepted) {
  GateResult result;
  for (const Finding& finding : findings_of(report)) {
    const bool blind = !blind_to(finding.kind, report).empty();
    const auto breaks = [&](const GateRule& rule) {
      const auto portion = portion_under(rule, finding);
      return portion &&
             (blind ? portion->low() : portion->share()) >= rule.share.value_or(min_share);
    };
    if (std::ranges::any_of(rules, breaks)) charge(finding, accepted, result);
  }
  std::string doubt;
  for (const GateRule& rule : rules) {
    if (const std::string why = blind_to(rule.kind, report); !why.empty())
      doubt = "The run could not tell. " + why;
  }
  conclude(result, "over the limit", doubt);
  return result;
}

GateResult check_nothing_new(const Diff& diff, const AcceptedFindings& accepted) {
  GateResult result;
  std::string doubt;
  for (const Change& change : diff.changes) {
    if (change.kind == ChangeKind::New) charge(change.latest(), accepted, result);
    if (change.might_be_new && !accepted.covers(change.latest()))
      doubt = fmt::format("{} may be new. {}", change.latest().subject, change.detail);
  }
  if (!diff.after.quality.conclusive)
    doubt = "The later run could not tell. " + diff.after.quality.reason;
  conclude(result, "new", doubt);
  return result;
}

}  // namespace contend
