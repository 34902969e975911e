#include "analysis/gain/work_pattern.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

// Users know \d from other dialects, and POSIX would take it for the letter.
std::string with_digit_classes(const std::string& pattern) {
  std::string result;
  bool in_brackets = false;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern.compare(at, 2, "\\d") == 0) {
      result += in_brackets ? "0-9" : "[0-9]";
      ++at;
    } else if (pattern[at] == '\\' && !in_brackets) {
      result += pattern.substr(at++, 2);
    } else {
      if (pattern[at] == '[' || pattern[at] == ']') in_brackets = pattern[at] == '[';
      result += pattern[at];
    }
  }
  return result;
}

// The first in the text, which may have commas between its thousands. 0 if there is none.
double first_number(std::string text) {
  std::erase(text, ',');
  const size_t start = text.find_first_of("0123456789");
  return start == std::string::npos ? 0 : std::strtod(&text[start], nullptr);
}

}  // namespace

WorkPattern::WorkPattern(const std::string& pattern) : pattern_(pattern) {
  const int code = regcomp(&compiled_, with_digit_classes(pattern).c_str(), REG_EXTENDED);
  if (code == 0) return;
  std::array<char, 200> message{};
  regerror(code, &compiled_, message.data(), message.size());
  throw Error::usage("cannot use the pattern " + pattern, message.data(),
                     "Write it as for grep -E, such as --work '([0-9]+) requests'.");
}

std::vector<double> WorkPattern::counts_in(const std::string& output) const {
  std::map<size_t, double> sums;
  std::vector<regmatch_t> groups(compiled_.re_nsub + 1);
  for (const std::string_view piece : split(output, std::string_view("\r\n\0", 3))) {
    const std::string line(piece);
    for (size_t at = 0; at < line.size(); at += std::max(groups[0].rm_eo, 1)) {
      if (regexec(&compiled_, &line[at], groups.size(), groups.data(), at ? REG_NOTBOL : 0) != 0)
        break;
      regoff_t taken = 0;
      for (size_t index = groups.size() > 1 ? 1 : 0; index < groups.size(); ++index) {
        const regmatch_t& group = groups[index];
        if (group.rm_so < taken) continue;
        taken = group.rm_eo;
        sums[index] += first_number(line.substr(at + group.rm_so, group.rm_eo - group.rm_so));
      }
    }
  }
  std::vector<double> counts;
  counts.reserve(sums.size());
  for (const auto& [index, sum] : sums) counts.push_back(sum);
  const auto is_count = [](double count) { return count > 0 && std::isfinite(count); };
  if (!counts.empty() && std::ranges::all_of(counts, is_count)) return counts;
  throw Error("cannot tell how much work the command did",
              counts.empty() ? "nothing that it printed matches " + pattern_
                             : "a group of " + pattern_ + " matched no number above 0",
              "See its output with --show-output, and put only the counts in parentheses.");
}

}  // namespace contend
