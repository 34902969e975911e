#include "cli/options/html_output.hpp"

#include "cli/output.hpp"
#include "cli/output_kinds.hpp"
#include "render/terminal.hpp"

namespace contend::cli {

Option HtmlOutput::declare(Arguments& arguments) {
  return arguments.option("--html", path_, "Also write a page that works offline")
      .value_name("FILE");
}

void HtmlOutput::open() {
  if (path_) file_.emplace(*path_, kPageFile);
}

void HtmlOutput::write(const std::string& page) {
  if (file_ && save_output(*file_, page)) print_note("wrote " + *path_ + ".");
}

}  // namespace contend::cli
