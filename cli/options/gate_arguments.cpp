#include "cli/options/gate_arguments.hpp"

#include <utility>

#include "analysis/findings/findings.hpp"
#include "base/files.hpp"
#include "base/output_path.hpp"

namespace contend::cli {

void AcceptedArgument::declare(Arguments& arguments, Option gate) {
  arguments.option("--accepted", path_, "Findings that do not fail the gate, one to a line")
      .value_name("FILE")
      .needs(gate);
}

AcceptedFindings AcceptedArgument::load() const {
  if (!path_) return {};
  claim_input(*path_);
  return {read_text_file(*path_), *path_};
}

void ReportGate::declare(Arguments& arguments) {
  const Option gate =
      arguments
          .option("--fail-on", words_,
                  "Exit with 3 on false-sharing, true-sharing, fences or locks, and with 4 if "
                  "the run could not tell")
          .value_name("KIND[:PERCENT]")
          .comma_separated();
  accepted_argument_.declare(arguments, gate);
}

void ReportGate::prepare() {
  for (const std::string& word : words_) rules_.push_back(parse_gate_rule(word));
  accepted_ = accepted_argument_.load();
}

std::optional<GateResult> ReportGate::check(const Recording& recording,
                                            ReportOptions options) const {
  if (rules_.empty()) return std::nullopt;
  // A rule's own limit may be lower than that of what is shown.
  const double min_share = std::exchange(options.min_share, 0);
  return check_report(make_report(recording, options), rules_, min_share, accepted_);
}

ExitStatus exit_status_of(const std::optional<GateResult>& gate) {
  if (!gate || gate->outcome == GateOutcome::Passed) return kDone;
  return gate->outcome == GateOutcome::Failed ? kGateFailed : kGateInconclusive;
}

}  // namespace contend::cli
