// A program's totals, for a terminal and as JSON.
#pragma once

#include <string>

#include "cli/render/json.hpp"
#include "collectors/counters/program_totals.hpp"

namespace contend::cli {

std::string render_totals(const ProgramTotals& totals);
Json totals_json(const ProgramTotals& totals);

}  // namespace contend::cli
