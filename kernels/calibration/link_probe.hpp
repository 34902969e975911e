// Measures the way between two cores, in a tenth of a millisecond or so.
//
// Two threads take turns by compare-and-swap, so the line moves once for each turn. A thread that
// has had its turn goes on trying for the next, and the tries that it fits in before it loses the
// line show how long the other's request took to reach it.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/native/team.hpp"
#include "sim/machine_model.hpp"

namespace contend::kernels {

class LinkProbe {
 public:
  // Every thread of the team calls this, once. Threads 0 and 1 are measured.
  void take_part(Team& team, int thread);
  sim::Link link() const { return link_; }

 private:
  struct alignas(128) Baton {
    uint64_t turn = 0;
  };

  std::array<Baton, 8> batons_;  // several, because the distance depends on the address
  Baton uncontended_;
  sim::Link link_;
};

}  // namespace contend::kernels
