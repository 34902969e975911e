// What a search covered, and how one that the loop bound cut short is taken further.
#pragma once

#include <algorithm>
#include <optional>

#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

struct Coverage {
  uint64_t states_visited = 0;
  int loop_bound = 0;  // the one that was used, which may be kNoLoopBound
  // Some executions were left out. What was found is real, and what was not found is unknown.
  bool reached_loop_bound = false;
};

// Runs `search`, a function from Options to a Coverage that also counts its `findings()`. If the
// bound cuts it short, it is tried with no bound, which ends wherever the loops run out of new
// states. Failing that, the bound is raised until the result `is_enough`. Every further try is
// dropped as soon as it stops being cheap.
auto search_past_loop_bound(const Options& options, auto search, auto is_enough) {
  constexpr uint64_t kCheapStates = 200'000;  // about a tenth of a second
  constexpr uint64_t kBytesPerState = 64;     // stops a store buffer that grows without end
  constexpr int kGrowth = 4;

  auto best = search(options);
  if (!best.reached_loop_bound) return best;
  Options cheap = options;
  cheap.state_limit =
      std::min(options.state_limit, std::max(kCheapStates, kGrowth * best.states_visited));
  cheap.byte_limit = std::min(options.byte_limit, kBytesPerState * cheap.state_limit);
  const auto attempt = [&](int bound) -> std::optional<decltype(best)> {
    cheap.loop_bound = bound;
    try {
      return search(cheap);
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  // A bound that the user chose still decides what is listed, but it may prove to have cost
  // nothing.
  if (auto whole = attempt(kNoLoopBound);
      whole && (options.raises_loop_bound || whole->findings() == best.findings())) {
    return std::move(*whole);
  }
  for (int bound = options.loop_bound;
       options.raises_loop_bound && bound < kMaxLoopBound && !is_enough(best);) {
    bound = std::clamp(kGrowth * bound, 1, kMaxLoopBound);
    auto deeper = attempt(bound);
    if (!deeper) break;
    // A loop that counts has an outcome for every turn, and more of those would only be noise.
    if (best.findings() == 0 || is_enough(*deeper)) best = std::move(*deeper);
  }
  return best;
}

// The same, where any finding is enough.
auto search_past_loop_bound(const Options& options, auto search) {
  return search_past_loop_bound(options, search,
                                [](const auto& result) { return result.findings() > 0; });
}

}  // namespace contend::sim::litmus
