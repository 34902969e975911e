#include "cli/output_kinds.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "record/store/recording_file.hpp"
#include "render/exports/folded.hpp"
#include "render/exports/pprof.hpp"
#include "render/json.hpp"

namespace contend::cli {
namespace {

bool is_json_with(std::string_view content, std::initializer_list<const char*> keys) {
  const auto document = nlohmann::json::parse(content, nullptr, false);
  return std::ranges::all_of(keys, [&](const char* key) { return document.contains(key); });
}

bool is_totals(std::string_view content) {
  if (!content.starts_with("Totals for "))
    return is_json_with(content, {"schema", "command", "metrics", "futex"});
  // Every run measures this row: "1.2 ms  elapsed  clock".
  return std::ranges::any_of(split(content, "\n"), [](std::string_view line) {
    const auto words = split(line);
    return words.size() > 2 && words.back() == "clock" && words[words.size() - 2] == "elapsed";
  });
}

bool is_cost(std::string_view content) {
  return content.starts_with("Cost of sharing in ") ||
         is_json_with(content, {"schema", "command", "cost", "rounds"});
}

bool is_machine(std::string_view content) {
  return is_json_with(content, {"schema", "costs", "traits", "matrix"});
}

bool is_page(std::string_view content) {
  constexpr std::string_view kStart = "<!doctype html";
  return lower_case(content.substr(0, kStart.size())) == kStart;
}

}  // namespace

// A recording holds the target's command line and paths, so it is private.
const FileKind kRecordingFile{"a recording", is_recording, 0600};
const FileKind kTotalsFile{"the totals of `contend stat`", is_totals};
const FileKind kCostFile{"a result of `contend cost`", is_cost};
const FileKind kMachineFile{"a machine file", is_machine};
const FileKind kPageFile{"a page", is_page};
const FileKind kFoldedFile{"Contend's folded stacks", is_folded_stacks};
const FileKind kPprofFile{"Contend's pprof profile", is_pprof_profile};

}  // namespace contend::cli
