#include "cli/html_output.hpp"

#include <filesystem>
#include <fstream>

#include "base/text.hpp"
#include "cli/render/terminal.hpp"

namespace contend::cli {
namespace {

bool holds_other_than_a_page(const std::string& path) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return false;
  constexpr std::string_view kStart = "<!doctype html";
  std::string start(kStart.size(), '\0');
  std::ifstream(path).read(start.data(), std::streamsize(start.size()));
  return std::filesystem::file_size(path) > 0 && lower_case(start) != kStart;
}

}  // namespace

Option HtmlOutput::declare(Arguments& arguments) {
  return arguments.option("--html", path_, "Also write a page that works offline")
      .value_name("FILE");
}

void HtmlOutput::open() {
  if (!path_) return;
  // `contend report --html my.recording` takes the input for the output.
  if (holds_other_than_a_page(*path_)) {
    throw Error::usage("cannot write a page to " + *path_, "that file exists and is not a page",
                       "--html takes the name of the page to write, as in --html out.html.");
  }
  file_.emplace(*path_);
}

void HtmlOutput::write(const std::string& page) {
  if (!path_ || !file_) return;
  file_->write(page);
  file_->commit();
  print_note("wrote " + *path_ + ".");
}

}  // namespace contend::cli
