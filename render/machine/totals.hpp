// A program's totals, for a terminal and as JSON.
#pragma once

#include <string>

#include "collectors/counters/program_totals.hpp"
#include "render/json.hpp"

namespace contend {

std::string render_totals(const ProgramTotals& totals);
Json totals_json(const ProgramTotals& totals);

}  // namespace contend
