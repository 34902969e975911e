// Reads meaning from the names that Go gives its functions, types and variables.
#pragma once

#include <string_view>

namespace contend {

// "net/http" for "net/http.(*conn).serve". Empty for "[]int", "string" and the like.
std::string_view go_package_of(std::string_view name);

// Whether the name is of Go's runtime or standard library.
bool is_go_standard(std::string_view name);

// A type at which the name of a field ends: a slice, a map, a mutex or an atomic.
bool is_go_primitive(std::string_view type);

// A method of sync.Mutex or sync.RWMutex, in any version of Go.
bool is_go_lock_method(std::string_view function);

}  // namespace contend
