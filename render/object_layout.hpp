// A Java object's layout, for the terminal and as JSON.
#pragma once

#include <string>

#include "render/json.hpp"
#include "render/terminal.hpp"
#include "sim/hotspot/object_layout.hpp"

namespace contend {

std::string render_object_layout(const sim::hotspot::ObjectLayout& layout, const Palette& palette);
Json object_layout_json(const sim::hotspot::ObjectLayout& layout);

}  // namespace contend
