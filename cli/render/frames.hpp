// Stacks and source positions as text.
#pragma once

#include <string>

#include "analysis/model/names.hpp"

namespace contend::cli {

// "stats.cpp:16", or empty without line information.
std::string source_of(const Frame& frame);
// "server+0x1a2b".
std::string code_address_of(const Frame& frame);

// Printable lines that fit the terminal: the innermost frame, then the user's own, up to `most`.
std::string render_stack(const Stack& stack, size_t indent, size_t most = 4);

}  // namespace contend::cli
