// The arguments of `report` that write its costs for other tools.
#pragma once

#include <optional>
#include <string>

#include "analysis/model/report.hpp"
#include "cli/command.hpp"

namespace contend::cli {

class ExportArguments {
 public:
  void declare(Arguments& arguments);
  // Writes what was asked for, and returns whether anything was. `source` is never overwritten.
  bool write(const Recording& recording, const Report& report, const std::string& source) const;

 private:
  std::optional<std::string> folded_path_;
  std::optional<std::string> pprof_path_;
  bool holders_ = false;
};

}  // namespace contend::cli
