// The simulator's scores, as `validate` prints them.
#pragma once

#include "analysis/compare/scores.hpp"
#include "cli/render/workloads/kernel_report.hpp"

namespace contend::cli {

std::string render_scores(const KernelReport& report, const Scores& scores, const Palette& palette);
Json scores_json(const KernelReport& report, const Scores& scores);

}  // namespace contend::cli
