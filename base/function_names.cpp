#include "base/function_names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace contend {
namespace {

std::string without_arguments(std::string_view function) {
  // Rust also writes a method as "<path::Type>::method", and that type is part of the name.
  if (function.starts_with('<')) function.remove_prefix(1);
  // So is the receiver in Go's "main.(*Type).method".
  const size_t receiver = function.find(".(*");
  const size_t method = function.find(").", receiver);
  if (method != function.npos) {
    return std::string(function.substr(0, receiver + 1))
        .append(function.substr(receiver + 3, method - receiver - 3))
        .append(function.substr(method + 1));
  }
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

// Those of a name's last part, in lower case and each between underscores: "_read_lock_" for
// "Table::ReadLock(int)".
std::string last_words(std::string_view name) {
  std::string bare = without_arguments(name);
  if (bare.ends_with(" const")) bare.resize(bare.rfind(' '));
  const auto is_upper = [&](size_t at) { return bare[at] >= 'A' && bare[at] <= 'Z'; };
  const auto is_lower = [&](size_t at) { return bare[at] >= 'a' && bare[at] <= 'z'; };
  std::string words = "_";
  for (size_t at = bare.find_last_of(":.") + 1; at < bare.size(); ++at) {
    const bool starts_word = at > 0 && is_upper(at) && (!is_upper(at - 1) || is_lower(at + 1));
    // A space comes after a return type.
    if ((starts_word || bare[at] == ' ') && words.back() != '_') words += '_';
    if (bare[at] != ' ') words += bare[at];
  }
  return lower_case(words.back() == '_' ? words : words + '_');
}

// "spinlock" and "rdlock" are locks, but most words that end so are not.
bool ends_with_lock(std::string_view words) {
  constexpr std::string_view kPrefixes[] = {"",      "spin",  "rw",   "rd",    "wr",    "r",
                                            "w",     "re",    "read", "write", "timed", "try",
                                            "mutex", "futex", "seq",  "lw"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) {
    return words.ends_with("_" + std::string(prefix) + "lock_");
  });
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

bool takes_a_lock(std::string_view function) {
  const std::string words = last_words(function);
  if (has_any(words, {"_wait", "_cond", "_with_", "_without_", "_under_"})) return false;
  const std::string path = without_arguments(function);
  const std::string type = path.substr(0, path.rfind("::"));
  return ends_with_lock(words) ||
         has_any(words, {"_lock_shared_", "_lock_slow_", "_lock_contended_", "_lock_acquire_"}) ||
         (has_any(words, {"_acquire_", "_enter_"}) &&
          (has_any(lower_case(path), {"mutex"}) || is_lock_type(type)));
}

bool is_lock_type(std::string_view type) {
  std::string words = last_words(type);
  if (words.ends_with("_t_")) words.resize(words.size() - 2);
  return ends_with_lock(words);
}

}  // namespace contend
