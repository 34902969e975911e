// Stacks and source positions as text and as JSON.
#pragma once

#include <string>

#include "model/names.hpp"
#include "render/json.hpp"

namespace contend {

// "stats.cpp:16", or empty without line information.
std::string source_of(const Frame& frame);
// The same or else "server+0x1a2b".
std::string position_of(const Frame& frame);
// The user's frame as "source", "function" and "code", and each frame's function as "stack".
Json place_json(const Stack& stack);

// Printable lines that fit the terminal: the innermost frame, then the user's own, up to `most`.
std::string render_stack(const Stack& stack, size_t indent, size_t most = 4);

}  // namespace contend
