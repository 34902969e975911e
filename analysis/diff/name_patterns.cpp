#include "analysis/diff/name_patterns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace contend {
namespace {

bool is_control(char letter) { return uint8_t(letter) < 0x20 || letter == 0x7f; }

// Undoes \xHH, which is how a terminal is shown any byte that it must not get, and \" and \\.
std::string unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto byte = text.starts_with("\\x") && text.size() >= 4
                          ? parse_integer<uint8_t>(text.substr(2, 2), 16)
                          : std::nullopt;
    if (text.starts_with("\\\"") || text.starts_with("\\\\")) text.remove_prefix(1);
    plain += byte ? char(*byte) : text.front();
    text.remove_prefix(byte ? 4 : 1);
  }
  return plain;
}

// Takes a name in quotes off the text. A name that only begins with a quote is left there.
std::optional<NamePattern> take_quoted(std::string_view& text) {
  if (!text.starts_with('"')) return std::nullopt;
  size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  if (end >= text.size()) return std::nullopt;
  const bool any_ending = text.substr(end + 1).starts_with('*');
  const std::string_view rest = trim(text.substr(end + (any_ending ? 2 : 1)));
  if (!rest.empty() && rest.front() != ';' && rest.front() != '#') return std::nullopt;
  NamePattern pattern{unescaped(text.substr(1, end - 1)), any_ending};
  text = rest.starts_with(';') ? rest.substr(1) : std::string_view();
  return pattern;
}

// A name may hold ';' inside brackets, as in Rust's "[u8; 4]", and '#' where no blank is before it,
// as in "{lambda()#1}".
std::string_view take_bare(std::string_view& text) {
  const std::string_view whole = text;
  int depth = 0;
  text = {};
  for (size_t at = 0; at < whole.size(); ++at) {
    depth += int(whole[at] == '[') - int(whole[at] == ']');
    if (whole[at] == '#' && at > 0 && trim(whole.substr(at - 1, 1)).empty())
      return trim(whole.substr(0, at));
    if (whole[at] != ';' || depth > 0) continue;
    text = whole.substr(at + 1);
    return trim(whole.substr(0, at));
  }
  return trim(whole);
}

}  // namespace

std::vector<NamePattern> parse_name_patterns(std::string_view text) {
  std::vector<NamePattern> patterns;
  while (!trim(text).empty()) {
    std::string_view rest = trim(text);
    if (auto quoted = take_quoted(rest)) {
      patterns.push_back(std::move(*quoted));
      text = rest;
      continue;
    }
    std::string_view name = take_bare(text);
    if (name.empty()) continue;
    const bool any_ending = name.ends_with('*');
    name.remove_suffix(any_ending ? 1 : 0);
    // Outside quotes a backslash may be the name's own.
    patterns.push_back({std::string(name), any_ending});
    if (unescaped(name) != name) patterns.push_back({unescaped(name), any_ending});
  }
  return patterns;
}

std::string pattern_for(const std::string& name) {
  const auto needs_escape = [](char letter) {
    return is_control(letter) || letter == '\\' || letter == '"';
  };
  const std::vector<NamePattern> read_back = {{name}, {"next"}};
  if (std::ranges::none_of(name, needs_escape) &&
      parse_name_patterns(" " + name + "; next") == read_back)
    return name;
  std::string quoted = "\"";
  for (const char letter : name) {
    quoted += is_control(letter)     ? fmt::format("\\x{:02x}", uint8_t(letter))
              : needs_escape(letter) ? std::string{'\\', letter}
                                     : std::string{letter};
  }
  return quoted + '"';
}

}  // namespace contend
