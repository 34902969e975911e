// What a machine can measure, for a terminal and as JSON.
#pragma once

#include <string>

#include "cli/render/json.hpp"
#include "cli/render/terminal.hpp"
#include "collectors/machine/examination.hpp"

namespace contend::cli {

std::string render_examination(const Examination& found, const Palette& palette);
Json examination_json(const Examination& found);

}  // namespace contend::cli
