// What a machine can measure, for a terminal and as JSON.
#pragma once

#include <string>

#include "collectors/machine/examination.hpp"
#include "render/json.hpp"
#include "render/terminal.hpp"

namespace contend {

std::string render_examination(const Examination& found, const Palette& palette);
Json examination_json(const Examination& found);

}  // namespace contend
