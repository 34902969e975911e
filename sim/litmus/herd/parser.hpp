// Reads herd7's X86 and X86_64 litmus files.
#pragma once

#include <string>
#include <string_view>

#include "sim/litmus/program.hpp"

namespace contend::sim::litmus {

// Throws an Error that names the file, line and column.
Program parse_herd(std::string_view text, const std::string& file);

}  // namespace contend::sim::litmus
