#include "record/waits/function_names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace contend::locks {

std::string bare_name(std::string_view function) {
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
  return lower_case(bare);
}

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

}  // namespace contend::locks
