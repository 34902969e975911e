// The arguments of the gates for CI, and the exit status that a gate gives.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/gate.hpp"
#include "cli/command.hpp"

namespace contend::cli {

// --accepted FILE, which only makes sense with a gate.
class AcceptedArgument {
 public:
  void declare(Arguments& arguments, Option gate);
  AcceptedFindings load() const;

 private:
  std::optional<std::string> path_;
};

// report --fail-on.
class ReportGate {
 public:
  void declare(Arguments& arguments);
  // Call before the work, so that a mistake in the arguments fails at once.
  void prepare();
  // Empty when no gate was asked for.
  std::optional<GateResult> check(const Recording& recording, ReportOptions options) const;

 private:
  std::vector<std::string> words_;
  AcceptedArgument accepted_argument_;
  std::vector<GateRule> rules_;
  AcceptedFindings accepted_;
};

ExitStatus exit_status_of(const std::optional<GateResult>& gate);

}  // namespace contend::cli
