// Names of code and data, cut to a width at the places where a person would cut them.
#pragma once

#include <string>
#include <string_view>

#include "model/names.hpp"

namespace contend {

// Without a function's arguments: "mutex in Cache::get" for "mutex in Cache::get(Key const&)".
// It is not printable yet.
std::string short_wait_name(std::string_view name);

// The rest are printable. What is too wide loses its templates' arguments, then its outer
// namespaces, and last its end.
std::string fit_name(std::string_view name, size_t width);
// Always without arguments, and so never with those of a template.
std::string fit_function(const Frame& frame, size_t width);
// "Stats (heap, 64 bytes), in serve", unless the name has the function already. It is "under serve"
// when that only called the code. `place` may be null.
std::string fit_name_and_place(std::string_view name, const Frame* place, bool is_caller,
                               size_t width);

}  // namespace contend
