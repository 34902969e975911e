#include "base/go_names.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace contend {

std::string_view go_package_of(std::string_view name) {
  // Type arguments and receivers have dots and slashes of their own.
  name = name.substr(0, name.find_first_of("([<: "));
  const size_t dot = name.find('.', name.rfind('/') + 1);
  return dot == std::string_view::npos ? std::string_view() : name.substr(0, dot);
}

// A module of the user's needs no dot in its path, so only a list can tell.
bool is_go_standard(std::string_view name) {
  static const std::vector<std::string_view> roots = split(
      "archive arena bufio bytes cmp compress container context crypto database debug embed "
      "encoding errors expvar flag fmt go hash html image index internal io iter log maps math "
      "mime net os path plugin reflect regexp runtime simd slices sort strconv strings structs "
      "sync syscall testing text time unicode unique unsafe vendor weak");
  const std::string_view package = go_package_of(name);
  return std::ranges::binary_search(roots, package.substr(0, package.find('/')));
}

bool is_go_primitive(std::string_view type) {
  const std::string_view package = go_package_of(type);
  if (package.empty()) return !type.starts_with("struct {");
  return package == "sync" || package == "internal/sync" || package == "noalg" ||
         (package.ends_with("/atomic") && is_go_standard(type));
}

bool is_go_lock_method(std::string_view function) {
  return function.starts_with("sync.(*Mutex).") || function.starts_with("sync.(*RWMutex).") ||
         function.starts_with("internal/sync.(*Mutex).") ||
         function.starts_with("sync.(*rlocker).");
}

}  // namespace contend
