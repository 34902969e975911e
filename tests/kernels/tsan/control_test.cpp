// Shows that ThreadSanitizer does watch the counter that the locks guard.
#include <gtest/gtest.h>

#include "kernels/execute.hpp"
#include "kernels/locks/critical_section.hpp"
#include "kernels/native/team.hpp"
#include "tests/kernels/locks/lock_points.hpp"

extern "C" const char* __tsan_default_options() { return "halt_on_error=1"; }

namespace contend::kernels {
namespace {

struct NoLock {
  void lock(Machine auto&) {}
  void unlock(Machine auto&) {}
};

TEST(ThreadSanitizerDeathTest, ReportsACounterWithoutALock) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Kernel kernel = kernel_of(kUnder<NoLock>);
  EXPECT_DEATH(run_native(make_point(kernel, kernel.variants[0]), {}, usable_cpus()), "data race");
}

}  // namespace
}  // namespace contend::kernels
