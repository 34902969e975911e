// How names are written in a line of accepted findings, and read back. docs/diff.md gives the
// rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace contend {

struct NamePattern {
  std::string text;
  bool any_ending = false;

  bool matches(std::string_view name) const {
    return any_ending ? name.starts_with(text) : name == text;
  }
  bool operator==(const NamePattern&) const = default;
};

// `text` is what follows the kind, with any comment.
std::vector<NamePattern> parse_name_patterns(std::string_view text);

// What matches this name and no other. It is in quotes only where it must be.
std::string pattern_for(const std::string& name);

}  // namespace contend
