// contend doctor --self-test on this machine, whichever sources it has.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {
namespace {

TEST(SelfTest, PassesWithTheTimerAndFailsNoSource) {
  NEEDS_PERF_EVENTS();
  NEEDS_TWO_CPUS();
  constexpr int kMachineTooBusy = 4;
  Finished finished{kMachineTooBusy};
  for (int tries = 0; tries < 5 && finished.status == kMachineTooBusy; ++tries)
    finished = run_contend({"doctor", "--self-test", "--json"});
  ASSERT_EQ(finished.status, 0) << finished.out << finished.err;
  const auto results = nlohmann::json::parse(finished.out)["self_test"];
  ASSERT_EQ(results.size(), 3U);
  EXPECT_EQ(results[2]["source"], "timer");
  EXPECT_EQ(results[2]["result"], "passed");
}

TEST(SelfTest, IsInconclusiveOnOneCpu) {
  const Finished finished = run(
      {"taskset", "-c", std::to_string(sched_getcpu()), contend_binary(), "doctor", "--self-test"});
  EXPECT_EQ(finished.status, 4) << finished.out << finished.err;
}

}  // namespace
}  // namespace contend::test
