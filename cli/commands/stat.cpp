// contend stat: totals for any program.
#include "cli/options/target_arguments.hpp"
#include "cli/output.hpp"
#include "cli/output_kinds.hpp"
#include "render/machine/totals.hpp"

namespace contend::cli {
namespace {

class StatCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_target(arguments, target_);
    arguments
        .option("-e,--event", events_, "Also count this: a libpfm name, a generic one or rCODE")
        .value_name("NAME")
        .comma_separated();
    arguments.option("-o,--output", path_, "Write the totals here and not to stderr")
        .value_name("FILE");
    arguments.flag("--json", json_, "Write JSON");
    arguments.footer(
        "Examples:\n  contend stat -- ./server --port 8080\n  contend stat -e page-faults -p 4101 "
        "--duration 10");
  }

  int run() override {
    CounterPlan plan = plan_counters(CpuIdentity::current(), events_);
    std::optional<OutputFile> file;
    if (path_) file.emplace(*path_, kTotalsFile);
    Target target(target_);
    const ProgramTotals totals = count_program(target, std::move(plan));
    const std::string text = json_ ? json_document(totals_json(totals)) : render_totals(totals);
    const bool saved = file && save_output(*file, text);
    if (!saved && !print_to_stderr(json_ ? text : "\n" + text))
      fail_at_end(cannot_write("the totals"));
    return finish_target(target);
  }

 private:
  TargetOptions target_;
  std::vector<std::string> events_;
  std::optional<std::string> path_;
  bool json_ = false;
};

const Registered<StatCommand> kStat(
    "stat", Topic::YourProgram, "Count a program's futex calls, cache-line transfers and switches");

}  // namespace
}  // namespace contend::cli
