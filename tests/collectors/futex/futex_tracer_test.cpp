#include "collectors/futex/futex_tracer.hpp"

#include <gmock/gmock.h>

#include <map>
#include <mutex>
#include <thread>

#include "collectors/process/target.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend {
namespace {

class EveryFutexOperation : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_ROOT();
    const test::TempDir folder;
    const std::string source =
        test::source_path("tests/collectors/futex/programs/every_operation.c");
    Target target({.command = {test::compile(folder, source, {"gcc", "-O1"})}});
    FutexTracer tracer(target.scope());
    tracer.start();
    target.start();
    ASSERT_EQ(target.finish(), 0);
    trace = tracer.finish([&](const FutexSample& sample) {
      EXPECT_EQ(sample.state.registers.sp(), sample.call.sp);
      EXPECT_GT(sample.state.stack.size(), 64);
      samples.push_back(sample);
    });
    for (const FutexOperation& operation : trace.totals.operations) {
      by_name[operation.name] = operation;
    }
  }

  FutexTrace trace;
  std::vector<FutexSample> samples;
  std::map<std::string, FutexOperation> by_name;
};

TEST_F(EveryFutexOperation, IsCountedByOperationAndResult) {
  EXPECT_EQ(by_name["wait"].calls, 1010);
  EXPECT_EQ(by_name["wait"].tally.never_slept, 1000);
  EXPECT_EQ(by_name["wait"].tally.timeouts, 10);
  EXPECT_GE(by_name["wait"].tally.wait_ns, 20'000'000);
  EXPECT_EQ(by_name["wake"].tally, (FutexTally{.empty_wakes = 500, .failed = 1}));
  EXPECT_EQ(by_name["wake_bitset"].tally.wakes, 1);
  EXPECT_EQ(by_name["wait_bitset"].tally.woken, 1);
  EXPECT_EQ(by_name["unlock_pi"].calls, 3);
  for (const char* name : {"requeue", "cmp_requeue", "wake_op", "wait_requeue_pi", "cmp_requeue_pi",
                           "lock_pi", "lock_pi2", "trylock_pi", "unknown", "futex_waitv",
                           "futex_wake", "futex_wait", "futex_requeue"}) {
    EXPECT_EQ(by_name[name].calls, 1) << name;
  }
  EXPECT_EQ(by_name["futex_waitv"].tally.timeouts, 1);
  EXPECT_EQ(trace.totals.missed, 0);
  EXPECT_EQ(trace.totals.stacks, samples.size());
}

TEST_F(EveryFutexOperation, WordsAddUpAndTheirHistogramsHoldTheWaits) {
  FutexTally sum;
  for (const FutexWord& word : trace.words) {
    sum += word.tally;
    uint64_t waits = 0, at_least_ns = 0, at_most_ns = 0;
    for (const WaitBucket& bucket : word.histogram) {
      waits += bucket.count;
      at_least_ns += bucket.count * bucket.low_ns;
      at_most_ns += bucket.count * bucket.high_ns;
    }
    EXPECT_EQ(waits, word.tally.waits());
    EXPECT_LE(at_least_ns, word.tally.wait_ns);
    EXPECT_GE(at_most_ns, word.tally.wait_ns);
  }
  EXPECT_EQ(sum.wait_ns, trace.totals.tally().wait_ns);
}

TEST_F(EveryFutexOperation, ASharedWordIsOneAcrossProcessesAndAddresses) {
  std::erase_if(samples, [](const FutexSample& sample) { return !sample.key.shared; });
  ASSERT_EQ(samples.size(), 2);
  EXPECT_EQ(samples[0].key, samples[1].key);
  EXPECT_EQ(samples[0].key.offset, 12);
  EXPECT_NE(samples[0].pid, samples[1].pid);
  EXPECT_NE(samples[0].call.address, samples[1].call.address);
}

TEST(FutexTracer, FindsAWaitThatBeganBeforeItAndNeverEnds) {
  NEEDS_ROOT();
  FutexTracer tracer({.pid = getpid()});
  std::mutex held;
  std::atomic<int> tid = 0;
  std::jthread stuck;
  const std::lock_guard hold(held);
  stuck = std::jthread([&] {
    tid = gettid();
    const std::lock_guard wait(held);
  });
  usleep(100'000);
  tracer.start();
  usleep(20'000);
  std::vector<int> open;
  const FutexTrace trace = tracer.finish([&](const FutexSample& sample) {
    if (sample.open && !sample.state.stack.empty()) open.push_back(sample.tid);
  });
  EXPECT_THAT(open, testing::ElementsAre(tid.load()));
  EXPECT_GE(trace.totals.tally().wait_ns, 20'000'000);
}

}  // namespace
}  // namespace contend
