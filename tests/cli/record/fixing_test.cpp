// Real recordings: the pace of a loop, the calibration, and the diff of a fix.
#include <gmock/gmock.h>

#include "record/store/recording_file.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {
namespace {

using ::testing::HasSubstr;

// Pinned, because a new thread may stay on its parent's CPU for much of a short run.
constexpr const char* kTwoMeters = R"(
#define _GNU_SOURCE
#include <sched.h>
#include "case.h"
LINE_START struct { long sent; APART long received; } meters;
cpu_set_t allowed;
__attribute__((noipa)) void add(long* meter) { __atomic_fetch_add(meter, 1, __ATOMIC_RELAXED); }
void* pump(void* id) {
  cpu_set_t own = {0};
  for (long cpu = 0, seen = 0; !CPU_COUNT(&own); cpu++)
    if (CPU_ISSET(cpu, &allowed) && seen++ == (long)id) CPU_SET(cpu, &own);
  sched_setaffinity(0, sizeof own, &own);
  for (long n = 80000000; n > 0; n--) add(id ? &meters.received : &meters.sent);
  return 0;
}
int main(void) { sched_getaffinity(0, sizeof allowed, &allowed); run_pair(pump, pump); }
)";

TEST(Fixing, FollowsACallersCounterAndProvesTheFix) {
  NEEDS_PERF_EVENTS();
  NEEDS_TWO_CPUS();
  const TempDir folder;
  const auto record = [&](const std::string& name, const std::string& flag) {
    const std::string program =
        compile(folder, folder.write(name + ".c", kTwoMeters),
                {"gcc", "-O2", "-g", "-pthread", "-I" + source_path("tests/cases"), flag});
    EXPECT_EQ(run_contend({"record", "-o", program + ".contend", "--", program}).status, 0);
    return program + ".contend";
  };
  const std::string before = record("before", "-UFIXED");
  const std::string after = record("after", "-DFIXED");

  // A thread's pace, times its known number of rounds, is about its CPU time.
  const Recording recording = load_recording(before);
  const Touch touch = std::ranges::max(recording.lines.at(0).touches, {}, &Touch::contended);
  const auto thread = std::ranges::find(recording.threads, touch.tid, &ThreadSummary::tid);
  const LoopPace& pace = touch.pace;
  ASSERT_GT(pace.round_ns, 0);
  const double solo_rate = pace.solo_round_ns > 0 ? 1 / pace.solo_round_ns : 1 / pace.round_ns;
  const double rounds =
      double(thread->samples * recording.method.period_ns) *
      (pace.parallel_share / pace.round_ns + (1 - pace.parallel_share) * solo_rate);
  EXPECT_NEAR(rounds / 80e6, 1, 0.5);

  EXPECT_THAT(run_contend({"report", before, "--cores", "4"}).out, HasSubstr("On 4 cores"));
  const Finished diff = run_contend({"diff", before, after, "--fail-on-new", "--no-locks"});
  EXPECT_THAT(diff.out, HasSubstr("FIXED  false sharing: meters"));
  EXPECT_EQ(diff.status, 0);
}

}  // namespace
}  // namespace contend::test
