// A type over cache lines, as terminal text and as JSON.
#pragma once

#include "model/type_layout.hpp"
#include "render/json.hpp"
#include "render/terminal.hpp"

namespace contend {

std::string render_type_layout(const LayoutReport& report, const Palette& palette);
Json type_layout_json(const LayoutReport& report);

}  // namespace contend
