#include "cli/options/export_arguments.hpp"

#include "cli/output.hpp"
#include "cli/output_kinds.hpp"
#include "render/exports/folded.hpp"
#include "render/exports/pprof.hpp"
#include "render/terminal.hpp"

namespace contend::cli {

void ExportArguments::declare(Arguments& arguments) {
  const Option folded =
      arguments
          .option("--folded", folded_path_, "Write folded stacks for a flame graph; - is stdout")
          .value_name("OUT");
  const Option holders =
      arguments.flag("--holders", holders_, "Fold the lock holders' stacks, not the waiters'")
          .needs(folded);
  arguments
      .flag("--other-waits", other_waits_, "Fold the waits for input, timers and disks instead")
      .needs(folded)
      .excludes(holders);
  arguments.option("--pprof", pprof_path_, "Write a pprof profile; - is stdout").value_name("OUT");
}

void ExportArguments::open() {
  const auto path_of = [](const std::string& word) { return word == "-" ? kStdoutPath : word; };
  if (folded_path_) folded_.emplace(path_of(*folded_path_), kFoldedFile);
  if (pprof_path_) pprof_.emplace(path_of(*pprof_path_), kPprofFile);
}

bool ExportArguments::write(const Recording& recording, const Report& report) {
  if (!folded_ && !pprof_) return false;
  const StackCosts costs = costs_by_stack(recording, report);
  const CostKind waits = holders_       ? CostKind::LockHolder
                         : other_waits_ ? CostKind::OtherWait
                                        : CostKind::LockWait;
  if (folded_) save_output(*folded_, folded_stacks(costs, waits));
  if (pprof_) save_output(*pprof_, pprof_bytes(costs));
  if (!report.locks.observed) print_note("locks were not observed: " + report.locks.reason);
  if (!report.quality.conclusive) print_note("the run is inconclusive. " + report.quality.reason);
  return true;
}

}  // namespace contend::cli
