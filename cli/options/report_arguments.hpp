// The arguments that choose which findings a report has, shared by the commands that make one.
#pragma once

#include "cli/command.hpp"
#include "model/report.hpp"

namespace contend::cli {

class ReportArguments {
 public:
  void declare(Arguments& arguments) {
    arguments
        .option("--min-share", min_percent_, "Hide what takes less than this much of the CPU time")
        .value_name("PERCENT")
        .range(0, 100)
        .show_default();
    arguments
        .option("--line-size", line_size_,
                "128 treats pairs of lines as one, as some prefetchers do")
        .value_name("BYTES")
        .choices({"64", "128"})
        .show_default();
  }
  ReportOptions options() const {
    return {.min_share = min_percent_ / 100, .line_size = uint32_t(line_size_)};
  }

 private:
  double min_percent_ = ReportOptions().min_share * 100;
  int line_size_ = int(ReportOptions().line_size);
};

}  // namespace contend::cli
