#include "sim/machine_model.hpp"

#include <algorithm>

namespace contend::sim {

void MachineModel::set_link(int one, int other, Link link) {
  links[one * cores + other] = link;
  links[other * cores + one] = link;
}

void MachineModel::set_cores(int count, Link link) {
  cores = count;
  links.assign(size_t(count) * count, link);
}

void MachineModel::resize(int count) {
  const MachineModel old = *this;
  set_cores(count, std::ranges::max(old.links, {}, &Link::transfer_ns));
  const int kept = std::min(count, old.cores);
  for (int from = 0; from < kept; ++from) {
    std::copy_n(&old.link(from, 0), kept, &links[from * cores]);
  }
}

void MachineModel::set_topology(const Topology& topology) {
  const int cluster = topology.cores_per_cluster;
  const int socket = cluster * topology.clusters_per_socket;
  set_cores(socket * topology.sockets, topology.same_cluster);
  for (int one = 0; one < cores; ++one) {
    for (int other = 0; other < one; ++other) {
      if (one / socket != other / socket) {
        set_link(one, other, topology.other_socket);
      } else if (one / cluster != other / cluster) {
        set_link(one, other, topology.other_cluster);
      }
    }
  }
}

}  // namespace contend::sim
