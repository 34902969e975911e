// contend layout: draw a type over cache lines, and check that fields stay apart.
#include "symbols/layout/layout.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "render/type_layout.hpp"

namespace contend::cli {
namespace {

class LayoutCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("binary", request_.binary, "A program or shared library built with -g")
        .value_name("BINARY")
        .required();
    arguments.option("type", request_.type, "A type, or a static variable")
        .value_name("TYPE")
        .required();
    arguments
        .option("--apart", request_.apart,
                "Exit 3 if any two of these fields can share a line; may be repeated")
        .value_name("A,B");
    arguments.option("--line-size", request_.line_size, "128 covers adjacent-line prefetch")
        .value_name("BYTES")
        .choices({"64", "128"})
        .show_default();
    arguments.flag("--json", json_, "Print JSON");
    arguments.footer(
        "Examples:\n  contend layout ./server CacheStats --apart hits,evictions\n"
        "  contend layout ./server Pool --apart 'slots[]'    # neighbouring elements");
  }

  int run() override {
    const LayoutReport report = report_layout(request_);
    if (json_) {
      print_json(type_layout_json(report));
    } else {
      print_result(render_type_layout(report, Palette(stdout)));
    }
    if (std::ranges::any_of(report.checks, &ApartCheck::fails)) return kGateFailed;
    const auto unknown =
        std::ranges::count(report.checks, ApartCheck::Verdict::Unknown, &ApartCheck::verdict);
    return unknown > 0 ? kGateInconclusive : kDone;
  }

 private:
  LayoutRequest request_;
  bool json_ = false;
};

const Registered<LayoutCommand> kLayoutCommand(
    "layout", Topic::YourProgram, "Draw a type over cache lines, and check that fields stay apart");

}  // namespace
}  // namespace contend::cli
