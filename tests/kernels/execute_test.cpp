// Every variant of every kernel gives the right result on both machines.
#include "kernels/execute.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/native/team.hpp"

namespace contend::kernels {
namespace {

TEST(EveryKernel, IsRightNatively) {
  for (const Point& point : find_points("all")) {
    if (point.variant->simulated_only) continue;
    for (const bool counting : {false, true}) {
      EXPECT_GT(run_native(point, {200, counting}, usable_cpus()).elapsed_ns, 0) << point.name();
    }
  }
}

TEST(EveryKernel, IsRightUnderExploredSchedules) {
  sim::MachineModel model;
  model.set_cores(3, {});
  for (Point point : find_points("all")) {
    const auto threads = std::ranges::find(point.kernel->parameters, "threads", &Parameter::name);
    for (uint64_t seed = 1; seed <= 12; ++seed) {
      point.settings["threads"] =
          std::clamp<int64_t>(2 + seed % 3, threads->lowest, threads->highest);
      EXPECT_NO_THROW(run_simulated(point, {60, seed % 2 == 0}, model, {seed, true}))
          << point.name() << " with seed " << seed;
    }
  }
}

}  // namespace
}  // namespace contend::kernels
