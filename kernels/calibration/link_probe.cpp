#include "kernels/calibration/link_probe.hpp"

#include <algorithm>

#include "base/statistics.hpp"
#include "kernels/native/instructions.hpp"

namespace contend::kernels {
namespace {

constexpr uint64_t kTurnsEach = 48;
constexpr uint64_t kMostTries = 400'000;

// Returns the number of tries. It has no branch on the result, which would be mispredicted.
template <bool Value>
[[gnu::noinline]] uint64_t take_turns(uint64_t& baton, uint64_t most_tries) {
  uint64_t tries = 0;
  for (uint64_t turns = 0; turns < kTurnsEach && tries < most_tries; ++tries) {
    turns += uint64_t(isa::exchange_bit<Value>(baton) != Value);
  }
  return tries;
}

template <bool Value>
double time_of_failed_try() {
  constexpr uint64_t kTries = 500;
  alignas(128) uint64_t never_flips = Value;
  std::vector<double> times(3);
  for (double& time : times) {
    const double started = clock_ns();
    take_turns<Value>(never_flips, kTries);
    time = (clock_ns() - started) / kTries;
  }
  return median(times);
}

}  // namespace

template <bool Value>
void LinkProbe::play(Player& player) {
  player.transfers_ns.reserve(kBatons);
  player.requests_ns.reserve(kBatons);
  const double try_ns = time_of_failed_try<Value>();
  for (Baton& baton : batons_) {
    const double started = clock_ns();
    const uint64_t tries = take_turns<Value>(baton.bit, kMostTries);
    if (tries == kMostTries) return;
    player.transfers_ns.push_back((clock_ns() - started) / (2 * kTurnsEach));
    // The request arrives, on average, in the middle of the last try.
    player.requests_ns.push_back((double(tries) / kTurnsEach - 0.5) * try_ns);
  }
}

void LinkProbe::take_part(Team& team, int thread) {
  team.barrier();
  if (thread == 0) play<true>(players_[0]);
  if (thread == 1) play<false>(players_[1]);
  team.barrier();
  const auto& [one, other] = players_;
  if (thread != 0 || one.transfers_ns.size() + other.transfers_ns.size() < 2 * kBatons) return;
  const double transfer_ns = (median(one.transfers_ns) + median(other.transfers_ns)) / 2;
  const double request_ns = (median(one.requests_ns) + median(other.requests_ns)) / 2;
  link_ = {transfer_ns, std::min(request_ns, transfer_ns)};
}

}  // namespace contend::kernels
