// The pages of results. Each is given its command's JSON document and, beside the document's own
// keys, the fields and the words that the terminal shows, so that its scripts only lay them out.
#pragma once

#include <string>

#include "render/diff/diff_output.hpp"
#include "render/workloads/scores.hpp"

namespace contend {

std::string report_page(const Report& report, const std::optional<GateResult>& gate = {});
std::string diff_page(const Diff& diff, const std::optional<GateResult>& gate);
std::string run_page(const Json& results);  // of `run` or `sim kernel`, which may be stored ones
std::string validate_page(const KernelReport& report, const Scores& scores);

}  // namespace contend
