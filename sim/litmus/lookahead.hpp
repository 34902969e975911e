// What a thread may still do from each of its instructions on, found without running it.
#pragma once

#include <vector>

#include "sim/litmus/program.hpp"

namespace contend::sim::litmus {

struct Lookahead {
  static constexpr uint64_t kFlags = uint64_t{1} << 63;

  CellSet reads = 0;
  CellSet writes = 0;
  uint64_t live = 0;  // a bit for each register whose value can still matter, and kFlags
  // The cells that it may read before it next applies its invalidations, and those it may reread.
  CellSet stale_reads = 0;
  CellSet stale_rereads = 0;

  bool operator==(const Lookahead&) const = default;
};

// One for each instruction, and one for the end. Throws on a fixed address that is not valid.
std::vector<Lookahead> look_ahead(const Program& program, int thread);

// Whether the loop that the backward jump at `index` closes only waits, as a spin lock's does.
// Such a loop has finitely many states, so it needs no bound.
bool loop_only_waits(const Thread& thread, int index, bool writes_pile_up);

}  // namespace contend::sim::litmus
