// A type over cache lines, as terminal text and as JSON.
#pragma once

#include "analysis/model/type_layout.hpp"
#include "cli/render/json.hpp"
#include "cli/render/terminal.hpp"

namespace contend::cli {

std::string render_type_layout(const LayoutReport& report, const Palette& palette);
Json type_layout_json(const LayoutReport& report);

}  // namespace contend::cli
