// The --html option, shared by the commands that can draw their result as a page.
#pragma once

#include <optional>
#include <string>

#include "base/output_file.hpp"
#include "cli/command.hpp"

namespace contend::cli {

class HtmlOutput {
 public:
  Option declare(Arguments& arguments);
  // Call before the work, so that a bad path fails at once.
  void open();
  bool is_wanted() const { return path_.has_value(); }
  void write(const std::string& page);

 private:
  std::optional<std::string> path_;
  std::optional<OutputFile> file_;
};

}  // namespace contend::cli
