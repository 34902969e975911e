// Work inside Go's runtime and libraries. Their structures are not the user's to change, so the
// advice is about how the program uses them.
#pragma once

#include <string>

#include "model/names.hpp"

namespace contend::advice {

// Whether the data of this access or lock is a library's own. The name may be empty.
bool is_go_librarys(const Stack& stack, const std::string& name);

// For such data: "This is inside a channel, reached from main.send (main.go:12). Send ...".
std::string for_go_library(const Stack& stack, const std::string& name);

}  // namespace contend::advice
