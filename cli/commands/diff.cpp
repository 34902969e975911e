// contend diff: what a change fixed, what it brought, and what it only moved.
#include "analysis/gain/prediction.hpp"
#include "cli/options/gate_arguments.hpp"
#include "cli/options/html_output.hpp"
#include "cli/options/recording_input.hpp"
#include "cli/options/report_arguments.hpp"
#include "cli/output.hpp"
#include "render/diff/diff_output.hpp"
#include "render/html/result_pages.hpp"

namespace contend::cli {
namespace {

class DiffCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("before", before_, "A recording or perf.data file of the old build")
        .value_name("BEFORE")
        .required();
    arguments.option("after", after_, "One of the new build").value_name("AFTER").required();
    input_.declare(arguments);
    report_.declare(arguments);
    const Option gate =
        arguments.flag("--fail-on-new", fail_on_new_,
                       "Exit with 3 on a new finding, and with 4 if the runs cannot tell");
    arguments.flag("--with-atomics", with_atomics_, "Fail on new uncontended atomics too")
        .needs(gate);
    arguments.flag("--with-kernel", with_kernel_, "Fail on the kernel's lines and locks too")
        .needs(gate);
    arguments.flag("--no-locks", no_locks_, "Leave locks out of the gate, for runs without them")
        .needs(gate);
    accepted_.declare(arguments, gate);
    const Option json = arguments.flag("--json", json_, "Print JSON");
    arguments.flag("--markdown", markdown_, "Print Markdown, for a pull request").excludes(json);
    html_.declare(arguments);
    arguments.footer(
        "Examples:\n  contend diff old.contend new.contend\n  contend diff old.contend new.contend "
        "--fail-on-new --accepted accepted.txt --markdown");
  }

  int run() override {
    const AcceptedFindings accepted = accepted_.load();
    html_.open();
    ComparedRun before = whole_run(before_);
    const Diff diff = make_diff(std::move(before), whole_run(after_), report_.options().min_share);
    const GateScope scope{.locks = !no_locks_, .atomics = with_atomics_, .kernel = with_kernel_};
    const auto gate =
        fail_on_new_ ? std::optional(check_nothing_new(diff, scope, accepted)) : std::nullopt;
    if (html_.is_wanted()) html_.write(diff_page(diff, gate));
    if (json_) {
      print_json(diff_json(diff, gate));
    } else {
      print_result(markdown_ ? diff_markdown(diff, gate)
                             : render_diff(diff, gate, Palette(stdout)));
    }
    return exit_status_of(gate);
  }

 private:
  ComparedRun whole_run(const std::string& path) const {
    ReportOptions options = report_.options();
    options.min_share = 0;
    const Recording recording = input_.load(path, options.line_size);
    return {recording, report_with_gains(recording, options)};
  }

  std::string before_;
  std::string after_;
  RecordingInput input_;
  ReportArguments report_;
  AcceptedArgument accepted_;
  HtmlOutput html_;
  bool fail_on_new_ = false;
  bool with_atomics_ = false;
  bool with_kernel_ = false;
  bool no_locks_ = false;
  bool json_ = false;
  bool markdown_ = false;
};

const Registered<DiffCommand> kDiff("diff", Topic::YourProgram,
                                    "Compare two recordings: what is fixed, new or only moved");

}  // namespace
}  // namespace contend::cli
