// The kernel's list of CPUs, "0-3,8", as /sys and perf.data files hold it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/files.hpp"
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

// From a file of /sys. Empty when it is missing.
inline std::vector<int> read_cpu_list(const std::string& path) {
  return cpus_in_list(read_system_file(path).value_or("")).value_or(std::vector<int>{});
}

// `node_of_cpu` grows as needed, with -1 in the gaps.
inline void assign_to_node(const std::vector<int>& cpus, int node, std::vector<int>& node_of_cpu) {
  for (const size_t cpu : cpus) {
    if (cpu >= node_of_cpu.size()) node_of_cpu.resize(cpu + 1, -1);
    node_of_cpu[cpu] = node;
  }
}

}  // namespace contend
