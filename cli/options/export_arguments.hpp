// The arguments of `report` that write its costs for other tools.
#pragma once

#include <optional>
#include <string>

#include "base/output_file.hpp"
#include "cli/command.hpp"
#include "model/report.hpp"

namespace contend::cli {

class ExportArguments {
 public:
  void declare(Arguments& arguments);
  // Call before the work, so that a bad path fails at once.
  void open();
  // Writes what was asked for, and returns whether anything was.
  bool write(const Recording& recording, const Report& report);

 private:
  std::optional<std::string> folded_path_;
  std::optional<std::string> pprof_path_;
  std::optional<OutputFile> folded_;
  std::optional<OutputFile> pprof_;
  bool holders_ = false;
  bool other_waits_ = false;
};

}  // namespace contend::cli
