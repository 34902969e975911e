// The checks that let a build pass, fail it, or say that the run could not tell.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/accepted.hpp"
#include "analysis/diff/diff.hpp"

namespace contend {

// "false-sharing" or "false-sharing:5".
struct GateRule {
  FindingKind kind = FindingKind::FalseSharing;
  std::optional<double> share;  // without one, the report's own lower limit
};

// Throws a usage error.
GateRule parse_gate_rule(std::string_view text);

enum class GateOutcome { Passed, Failed, Inconclusive };

const char* to_string(GateOutcome outcome);

struct GateResult {
  GateOutcome outcome = GateOutcome::Passed;
  std::string reason;
  struct Offence {
    Finding finding;
    std::string entry;  // what the file of accepted findings would need
  };
  std::vector<Offence> offences;
  size_t accepted = 0;  // findings that would have been offences
};

// The report must have been made with no lower limit.
GateResult check_report(const Report& report, const std::vector<GateRule>& rules, double min_share,
                        const AcceptedFindings& accepted);

// What --fail-on-new asks about, beside sharing and the fences that only order memory.
struct GateScope {
  bool locks = true;
  bool atomics = false;  // uncontended ones, which every shared_ptr and mutex brings
  bool kernel = false;   // its lines and locks, which differ from one machine to the next
};

GateResult check_nothing_new(const Diff& diff, const GateScope& scope,
                             const AcceptedFindings& accepted);

}  // namespace contend
