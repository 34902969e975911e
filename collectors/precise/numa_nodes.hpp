// Which NUMA node each CPU belongs to.
#pragma once

#include <string>
#include <vector>

namespace contend {

// By CPU number; negative where the kernel does not say.
std::vector<int> node_of_each_cpu(const std::string& nodes = "/sys/devices/system/node");

}  // namespace contend
