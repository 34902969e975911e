#include "base/function_names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace contend {
namespace {

std::string without_arguments(std::string_view function) {
  // Rust also writes a method as "<path::Type>::method", and that type is part of the name.
  if (function.starts_with('<')) function.remove_prefix(1);
  std::string bare;
  int depth = 0;
  for (const char letter : function) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0 && letter != '>') bare += letter;
    if ((letter == '>' || letter == ')') && depth > 0) --depth;
  }
  // Rust writes a generic method as "Mutex<T>::lock" or as "Mutex::<T>::lock".
  for (size_t at = 0; (at = bare.find("::::")) != bare.npos;) bare.erase(at, 2);
  return bare;
}

}  // namespace

std::string short_name(std::string_view function) {
  std::string name = without_arguments(function);
  for (const std::string_view noise : {"[abi:cxx11]", "__cxx11::", " const"}) {
    for (size_t at = 0; (at = name.find(noise)) != name.npos;) name.erase(at, noise.size());
  }
  if (name.starts_with("::")) name.erase(0, 2);  // after "(anonymous namespace)"
  // Rust's "Type as Trait::method".
  if (const size_t as = name.find(" as "); as != name.npos)
    return name.erase(as, name.rfind("::") - as);
  // A template function starts with its return type.
  name.erase(0, name.rfind(' ', name.find("operator")) + 1);
  if (!name.ends_with("::operator")) return name;
  const std::string_view symbol = function.substr(function.rfind("operator") + 8);
  return name += symbol.starts_with('(') ? "()" : symbol.substr(0, symbol.find_first_of(" ("));
}

std::string bare_name(std::string_view function) { return lower_case(without_arguments(function)); }

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

bool takes_a_lock(std::string_view bare) {
  const std::string_view last = bare.substr(bare.find_last_of(":.") + 1);
  if (has_any(last, {"block", "clock", "unlock", "locked", "wait", "cond", "with", "under"})) {
    return false;
  }
  return last.ends_with("lock") ||
         has_any(last,
                 {"lock_shared", "lock_slow", "lockslow", "lock_contended", "lock_acquire"}) ||
         (has_any(bare, {"mutex", "lock::"}) && has_any(last, {"acquire", "enter"}));
}

}  // namespace contend
