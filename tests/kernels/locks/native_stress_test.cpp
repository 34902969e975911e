// The locks on real threads. A pass throws if two threads were ever inside at once, and a lost
// wake-up hangs it until the test's timeout: no lock here sleeps with a timeout that could hide
// one. tests/tsan runs this file again under ThreadSanitizer.
#include <gtest/gtest.h>

#include "kernels/execute.hpp"
#include "kernels/native/team.hpp"
#include "tests/kernels/locks/lock_points.hpp"
#include "tests/support/tiers.hpp"

namespace contend::kernels {
namespace {

void stress_every_lock(int threads, int hold_ns, int work_ns, uint64_t operations) {
  for (const Point& point : lock_points(threads, hold_ns, work_ns)) {
    EXPECT_NO_THROW(run_native(point, {.operations = operations}, usable_cpus())) << point.name();
  }
}

TEST(NativeLocks, ExcludeUnderShortHolds) { stress_every_lock(2, 10, 10, 1000); }
TEST(NativeLocks, WakeEverySleeperUnderLongHolds) { stress_every_lock(3, 20'000, 2000, 60); }
TEST(NativeLocks, SurviveMoreThreadsThanCpus) { stress_every_lock(7, 500, 500, 60); }

// A class goes through its bulk operations only once, so this takes many short passes.
TEST(NativeLocks, RevokeBiasesThatAreInUse) {
  NEEDS_TWO_CPUS();
  const Kernel& kernel = nested_locks_kernel();
  uint64_t revocations = 0;
  for (int pass = 0; pass < 30; ++pass) {
    const Point point = make_point(kernel, kernel.variants[0], {{"hold", 200}});
    revocations +=
        run_native(point, {.operations = 200}, usable_cpus()).events[size_t(Event::Revocations)];
  }
  EXPECT_GE(revocations, 30U * 20);
}

}  // namespace
}  // namespace contend::kernels
