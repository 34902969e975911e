#include "collectors/futex/futex_tracer.hpp"

#include <gmock/gmock.h>

#include <map>
#include <mutex>
#include <thread>

#include "collectors/process/target.hpp"
#include "collectors/system/proc.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend {
namespace {

FutexProgram::Detail detail_for(bool every_call) {
  return every_call ? FutexProgram::Detail::WordsAndStacks : FutexProgram::Detail::Sleeps;
}

class TracedOperations {
 protected:
  void trace_program(bool every_call) {
    const test::TempDir folder;
    const std::string source =
        test::source_path("tests/collectors/futex/programs/every_operation.c");
    Target target({.command = {test::compile(folder, source, {"gcc", "-O1"})}});
    FutexTracer tracer(target.scope(), detail_for(every_call));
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

class EveryFutexOperation : public TracedOperations, public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_ROOT();
    trace_program(true);
  }
};

// The parameter is whether every call is traced, or only the sleeps.
class EitherHooks : public TracedOperations, public testing::TestWithParam<bool> {
 protected:
  void SetUp() override { NEEDS_ROOT(); }
};

INSTANTIATE_TEST_SUITE_P(Futex, EitherHooks, testing::Bool(),
                         [](const auto& test) { return test.param ? "Calls" : "Sleeps"; });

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

TEST_P(EitherHooks, SleepsAreCountedByHowTheyEnded) {
  trace_program(GetParam());
  EXPECT_EQ(trace.totals.every_call, GetParam());
  EXPECT_GE(by_name["wait"].tally.timeouts, 5);
  EXPECT_EQ(by_name["wait"].tally.woken, 0);
  EXPECT_EQ(by_name["wait_bitset"].tally.woken, 1);
  EXPECT_EQ(trace.totals.missed + trace.totals.dropped_stacks, 0);
}

TEST_P(EitherHooks, WordsAddUpAndTheirHistogramsHoldTheWaits) {
  trace_program(GetParam());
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

TEST_P(EitherHooks, ASharedWordIsOneAcrossProcessesAndAddresses) {
  trace_program(GetParam());
  std::erase_if(samples, [](const FutexSample& sample) { return !sample.key.shared; });
  ASSERT_EQ(samples.size(), 2);
  EXPECT_EQ(samples[0].key, samples[1].key);
  EXPECT_EQ(samples[0].key.offset, 12);
  EXPECT_NE(samples[0].pid, samples[1].pid);
  EXPECT_NE(samples[0].call.address, samples[1].call.address);
}

// A thread that sleeps on a mutex from before the trace until release().
class Sleeper {
 public:
  Sleeper() {
    held_.lock();
    thread_ = std::jthread([this] {
      tid_ = gettid();
      const std::lock_guard wait(held_);
    });
    while (tid_ == 0 || !status_field(tid_, "State").starts_with('S')) usleep(1000);
  }
  ~Sleeper() { release(); }
  Sleeper(const Sleeper&) = delete;
  Sleeper& operator=(const Sleeper&) = delete;

  int tid() const { return tid_; }
  void release() {
    if (!thread_.joinable()) return;
    held_.unlock();
    thread_.join();
  }

 private:
  std::mutex held_;
  std::atomic<int> tid_ = 0;
  std::jthread thread_;
};

TEST_P(EitherHooks, WaitsThatBeganBeforeTheTraceHaveStacksWhetherOrNotTheyEnd) {
  FutexTracer tracer({.pid = getpid()}, detail_for(GetParam()));
  const Sleeper stuck;
  Sleeper released;
  tracer.start();
  usleep(20'000);
  released.release();
  std::map<int, bool> is_open;
  trace = tracer.finish([&](const FutexSample& sample) {
    if (sample.wait_ns >= 20'000'000 && !sample.state.stack.empty())
      is_open[sample.tid] = sample.open;
  });
  EXPECT_THAT(is_open, testing::IsSupersetOf({testing::Pair(stuck.tid(), true),
                                              testing::Pair(released.tid(), false)}));
  EXPECT_GE(trace.totals.tally().wait_ns, 40'000'000);
}

}  // namespace
}  // namespace contend
