#include "sim/machine_model.hpp"

namespace contend::sim {

void MachineModel::set_link(int one, int other, Link link) {
  links[one * cores + other] = link;
  links[other * cores + one] = link;
}

void MachineModel::set_cores(int count, Link link) {
  cores = count;
  links.assign(size_t(count) * count, link);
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
