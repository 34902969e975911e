// The Java objects of a finding, field by field, as the JVM laid them out.
#pragma once

#include "model/report.hpp"
#include "render/json.hpp"

namespace contend {

// Empty where the layout is not to blame: for true sharing, arrays and native code.
std::string render_class_layouts(const LineFinding& line);
Json class_layout_json(const ClassLayout& layout);

}  // namespace contend
