#include "collectors/precise/numa_nodes.hpp"

#include <fmt/core.h>

#include "base/cpu_list.hpp"

namespace contend {

std::vector<int> node_of_each_cpu(const std::string& nodes) {
  std::vector<int> node_of_cpu;
  for (const int node : read_cpu_list(nodes + "/online"))
    assign_to_node(read_cpu_list(fmt::format("{}/node{}/cpulist", nodes, node)), node, node_of_cpu);
  return node_of_cpu;
}

}  // namespace contend
