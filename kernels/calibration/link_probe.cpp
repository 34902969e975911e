#include "kernels/calibration/link_probe.hpp"

#include <algorithm>

#include "base/statistics.hpp"

namespace contend::kernels {
namespace {

constexpr uint64_t kTurnsEach = 48;

// Returns the number of tries. It has no branch on the result, which would be mispredicted.
[[gnu::noinline]] uint64_t take_turns(uint64_t& baton, uint64_t next, uint64_t players,
                                      uint64_t turns) {
  uint64_t tries = 0;
  for (const uint64_t end = turns * players; next < end; ++tries) {
    next += players * uint64_t(__sync_bool_compare_and_swap(&baton, next, next + 1));
  }
  return tries;
}

}  // namespace

void LinkProbe::take_part(Team& team, int thread) {
  team.barrier();
  if (thread == 1) {
    for (Baton& baton : batons_) take_turns(baton.turn, 1, 2, kTurnsEach);
  } else if (thread == 0) {
    std::vector<double> transfers;
    std::vector<double> tries;
    for (Baton& baton : batons_) {
      const double started = clock_ns();
      tries.push_back(double(take_turns(baton.turn, 0, 2, kTurnsEach)) / (kTurnsEach - 1));
      transfers.push_back((clock_ns() - started) / (2 * (kTurnsEach - 1)));
    }
    constexpr uint64_t kAlone = 2000;
    const double started = clock_ns();
    take_turns(uncontended_.turn, 0, 1, kAlone);
    const double try_ns = (clock_ns() - started) / kAlone;
    link_.transfer_ns = median(transfers);
    // The request arrives, on average, in the middle of the last try.
    link_.request_ns = std::min((median(tries) - 0.5) * try_ns, link_.transfer_ns);
  }
  team.barrier();
}

}  // namespace contend::kernels
