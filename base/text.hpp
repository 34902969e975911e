// Splitting, trimming and number parsing for the text that Contend reads.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace contend {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r\n");

// The same, trimmed, for one separator that does not count between the two `brackets`.
std::vector<std::string> split_outside(std::string_view text, char separator,
                                       std::string_view brackets);

// Empty unless all of the text is a number that fits.
template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const char* const begin = std::to_address(text.begin());
  const auto [end, error] = std::from_chars(begin, begin + text.size(), value, base);
  if (error != std::errc{} || end != begin + text.size()) return std::nullopt;
  return value;
}

}  // namespace contend
