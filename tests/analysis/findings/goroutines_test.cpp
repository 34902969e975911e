// Two goroutines that change threads every few milliseconds.
#include <gmock/gmock.h>

#include "tests/analysis/findings/sampled_program.hpp"

namespace contend::test {
namespace {

// Each goroutine has one address. Without `known`, they look like the threads' own work.
Report swapping_threads(uint64_t first, uint64_t second, bool known) {
  SampledProgram program;
  for (const int tid : {1, 2}) {
    SampledProgram::Thread thread{
        tid, [=](int ms) { return (ms * 4 % 11 < 5) == (tid == 1) ? first : second; }};
    if (known) thread.task = [](uint64_t address) { return uint32_t(address); };
    program.run(thread);
  }
  return program.report();
}

TEST(Goroutines, OneThatMovesBetweenThreadsDoesNotShareWithItself) {
  constexpr uint64_t kLine = SampledProgram::kLine;
  EXPECT_FALSE(swapping_threads(kLine, kLine + 4096, false).lines.empty());
  const Report report = swapping_threads(kLine, kLine + 4096, true);
  EXPECT_TRUE(report.lines.empty());
  EXPECT_TRUE(report.quality.conclusive);
}

TEST(Goroutines, TwoThatMoveKeepTheirOwnFields) {
  const Report report = swapping_threads(SampledProgram::kLine, SampledProgram::kLine + 8, true);
  ASSERT_EQ(report.lines.size(), 1);
  EXPECT_EQ(report.lines[0].verdict, Sharing::False);
  ASSERT_EQ(report.lines[0].accesses.size(), 2);
  EXPECT_NE(report.lines[0].accesses[0].tid, report.lines[0].accesses[1].tid);
}

}  // namespace
}  // namespace contend::test
