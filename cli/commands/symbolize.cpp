// contend symbolize: add names from debug files to a recording of stripped programs.
#include "record/symbolize/symbolize.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/output_kinds.hpp"
#include "record/store/recording_file.hpp"
#include "render/terminal.hpp"

namespace contend::cli {
namespace {

void print_outcome(const StrippedFile& file) {
  if (!file.debug_file.empty()) {
    print_note(fmt::format("named {} from {}", file.path, file.debug_file));
  } else if (file.build_id.empty()) {
    print_note(file.path +
               " has no build id to find its debug file by. Link it with "
               "-Wl,--build-id, and record again.");
  } else {
    print_note(fmt::format("no debug file for {}, build id {}", file.path, file.build_id));
  }
  for (const std::string& note : file.notes) print_note(note);
  if (!file.debug_file.empty() || file.build_id.empty()) return;
  print_to_stderr(fmt::format(
      "  Give its folder with --debug-dir, or set DEBUGINFOD_URLS to a server where this works:\n"
      "    debuginfod-find debuginfo {}\n",
      file.build_id));
}

class SymbolizeCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("file", path_, "A recording").value_name("FILE").show_default();
    arguments
        .option("--debug-dir", folders_, "Where debug files are, at any depth; may be repeated")
        .value_name("DIR");
    arguments.option("-o,--output", output_, "Where to save the result (default: over FILE)")
        .value_name("FILE");
    arguments.option("--timeout", timeout_s_, "For all downloads from DEBUGINFOD_URLS together")
        .value_name("SECONDS")
        .range(0.1, 1e6)
        .show_default();
    arguments.footer(
        "Debug files are matched by build id. The program itself is not needed.\n\n"
        "Example:\n  contend symbolize server.contend --debug-dir ./debug -o named.contend");
  }

  int run() override {
    StoredRecording stored(path_);
    if (stored.format() == 1) {
      throw Error("cannot add names to " + path_,
                  "it has format 1, which keeps no build ids to match debug files by",
                  "Record again with this Contend. `contend report` still shows the file.");
    }
    const std::string output = output_.value_or(path_);
    if (std::error_code ignored; !std::filesystem::equivalent(path_, output, ignored))
      claim_input(path_);
    OutputFile file(output, kRecordingFile);
    symbols::DebugSearch search(
        {folders_, uint64_t(timeout_s_ * 1e9), [](const auto& path, const auto& build_id) {
           print_note(fmt::format("asking debuginfod for {}, build id {}", path, build_id));
         }});

    const std::vector<StrippedFile> files = symbolize(stored.recording(), search);
    std::ranges::for_each(files, print_outcome);
    if (files.empty()) {
      print_note(fmt::format("no file in {} lacks debug information.", path_));
      if (!output_) return kDone;
    } else if (std::ranges::all_of(files, [](auto& each) { return each.debug_file.empty(); })) {
      throw Error("cannot add names to " + path_, "no debug file of the same build was found",
                  "Nothing was written.");
    }
    if (save_output(file, stored.bytes()) && !file.is_stream())
      print_note(fmt::format("saved {0}. `contend report {0}` shows it.", output));
    return kDone;
  }

 private:
  std::string path_ = kDefaultRecordingPath;
  std::vector<std::string> folders_;
  std::optional<std::string> output_;
  double timeout_s_ = 120;
};

const Registered<SymbolizeCommand> kSymbolize(
    "symbolize", Topic::YourProgram, "Add names from debug files to a recording of stripped code");

}  // namespace
}  // namespace contend::cli
