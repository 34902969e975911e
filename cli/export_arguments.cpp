#include "cli/export_arguments.hpp"

#include <filesystem>

#include "base/files.hpp"
#include "cli/render/exports/folded.hpp"
#include "cli/render/exports/pprof.hpp"
#include "cli/render/terminal.hpp"

namespace contend::cli {
namespace {

// `report --folded a.contend` reads easily as "fold a.contend", and must not destroy it.
void write_export(const std::string& path, const std::string& bytes, const std::string& source) {
  if (path == "-") {
    std::fwrite(bytes.data(), 1, bytes.size(), stdout);
    return;
  }
  std::error_code absent;
  if (std::filesystem::equivalent(path, source, absent) || path.ends_with(".contend")) {
    throw Error::usage("cannot export to " + path, "that is a recording",
                       "Name the output after the option: contend report --folded OUT RECORDING.");
  }
  write_file(path, bytes);
}

}  // namespace

void ExportArguments::declare(Arguments& arguments) {
  const Option folded =
      arguments
          .option("--folded", folded_path_, "Write folded stacks for a flame graph; - is stdout")
          .value_name("OUT");
  arguments.flag("--holders", holders_, "Fold the lock holders' stacks, not the waiters'")
      .needs(folded);
  arguments.option("--pprof", pprof_path_, "Write a pprof profile; - is stdout").value_name("OUT");
}

bool ExportArguments::write(const Recording& recording, const Report& report,
                            const std::string& source) const {
  if (!folded_path_ && !pprof_path_) return false;
  const StackCosts costs = costs_by_stack(recording, report);
  const CostKind lock_side = holders_ ? CostKind::LockHolder : CostKind::LockWait;
  if (folded_path_) write_export(*folded_path_, folded_stacks(costs, lock_side), source);
  if (pprof_path_) write_export(*pprof_path_, pprof_bytes(costs), source);
  if (!report.locks.observed) print_note("locks were not observed: " + report.locks.reason);
  if (!report.quality.conclusive) print_note("the run is inconclusive. " + report.quality.reason);
  return true;
}

}  // namespace contend::cli
