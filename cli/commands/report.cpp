// contend report: the findings of a recording.
#include <fmt/core.h>

#include "analysis/detect/findings.hpp"
#include "analysis/perf_data/perf_data_recording.hpp"
#include "analysis/store/recording_file.hpp"
#include "cli/export_arguments.hpp"
#include "cli/render/report_json.hpp"
#include "cli/render/report_text.hpp"
#include "cli/report_arguments.hpp"

namespace contend::cli {
namespace {

class ReportCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("file", path_, "A recording, or a perf.data file")
        .value_name("FILE")
        .show_default();
    arguments.option("--symfs", symfs_, "For perf.data: a root to look under for its programs")
        .value_name("DIR");
    report_.declare(arguments);
    arguments.option("--top", top_, "Findings of each kind to print as text")
        .value_name("N")
        .range(1, 1e6)
        .show_default();
    exports_.declare(arguments);
    arguments.flag("--json", json_, "Print JSON");
  }

  int run() override {
    const Recording recording = load();
    const Report report = make_report(recording, report_.options());
    const bool exported = exports_.write(recording, report, path_);
    if (json_) {
      print_json(report_json(report));
    } else if (!exported) {
      fmt::print("{}", render_report(report, Palette(stdout), top_));
    }
    return kDone;
  }

 private:
  Recording load() const {
    if (!perf_data::is_perf_data(path_)) return load_recording(path_);
    return perf_data::recording_from_perf_data(path_, symfs_, report_.options().line_size);
  }

  std::string path_ = kDefaultRecordingPath;
  std::string symfs_;
  ReportArguments report_;
  ExportArguments exports_;
  int top_ = 10;
  bool json_ = false;
};

const Registered<ReportCommand> kReport("report", Topic::YourProgram,
                                        "Show the findings of a recording or a perf.data file");

}  // namespace
}  // namespace contend::cli
