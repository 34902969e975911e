// The kernel's lines and locks as JSON.
#pragma once

#include "model/report.hpp"
#include "render/json.hpp"

namespace contend {

// A report's "kernel".
Json kernel_json(const KernelFindings& kernel);
Json kernel_line_json(const LineFinding& line);

}  // namespace contend
