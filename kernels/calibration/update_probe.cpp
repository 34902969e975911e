#include "kernels/calibration/update_probe.hpp"

#include <algorithm>
#include <cstdint>

#include "kernels/native/team.hpp"

namespace contend::kernels {
namespace {

double fastest_round_ns(auto round) {
  constexpr int kRounds = 10'000;
  double fastest = 1e9;
  for (int batch = 0; batch < 5; ++batch) {
    const double started = clock_ns();
#pragma GCC unroll 8
    for (int index = 0; index < kRounds; ++index) round();
    fastest = std::min(fastest, (clock_ns() - started) / kRounds);
  }
  return fastest;
}

}  // namespace

void probe_updates(Calibration& calibration) {
  uint64_t chain = 1;
  calibration.step_ns = fastest_round_ns([&chain] {
    chain += chain;
    asm volatile("" : "+r"(chain));
  });
  volatile uint64_t word = 0;
  calibration.update_ns = fastest_round_ns([&word] { word = word + 1; });
}

}  // namespace contend::kernels
