// The kernel's list of CPUs, "0-3,8", as /sys and perf.data files hold it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace contend {

// Empty when the text is not such a list.
inline std::optional<std::vector<int>> cpus_in_list(std::string_view text) {
  constexpr int kMostCpus = 8192;  // the highest NR_CPUS of x86-64 Linux
  std::vector<int> cpus;
  for (const std::string_view range : split(text, ",\n")) {
    const auto first = parse_integer<int>(range.substr(0, range.find('-')));
    const auto last = parse_integer<int>(range.substr(range.find('-') + 1));
    if (!first || !last || *last >= kMostCpus || cpus.size() >= kMostCpus) return std::nullopt;
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace contend
