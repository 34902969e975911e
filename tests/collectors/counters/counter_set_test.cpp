#include "collectors/counters/counter_set.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <map>
#include <thread>

#include "tests/support/tiers.hpp"

namespace contend {
namespace {

using testing::HasSubstr;

// Stands in for a PMU. A group's leader is a file that holds what the kernel would say.
struct ScriptedPmu {
  std::map<uint32_t, uint64_t> running_ns;  // out of 1,000, by the type of PMU
  uint64_t value = 0;
  std::map<int, uint64_t> members;

  OpenedEvent operator()(perf_event_attr attr, int /*tid*/, int /*cpu*/, int leader) {
    const uint32_t type =
        attr.type == PERF_TYPE_HARDWARE && attr.config >> 32 != 0 ? attr.config >> 32 : attr.type;
    FileDescriptor event(memfd_create("event", MFD_CLOEXEC));
    if (leader < 0) leader = event.get();
    std::vector<uint64_t> words = {++members[leader], 1000, running_ns[type]};
    words.resize(words.size() + words[0], value);
    EXPECT_GT(pwrite(leader, words.data(), words.size() * sizeof(uint64_t), 0), 0);
    return {std::move(event)};
  }
};

std::vector<Count> scripted_counts(const CpuIdentity& cpu, const ScriptedPmu& pmu) {
  return CounterSet(plan_counters(cpu), {}, pmu).take();
}

TEST(CounterSet, ScalesMultiplexedCountsAndSumsHitm) {
  const auto counts =
      scripted_counts({Microarchitecture::SkylakeServer}, {{{PERF_TYPE_RAW, 250}}, 100});
  EXPECT_EQ(count_named(counts, "load_hitm_local").metric.measured, 400);
  EXPECT_THAT(count_named(counts, "load_hitm_local").metric.source, HasSubstr("25% of the time"));
  EXPECT_EQ(count_named(counts, "hitm").metric.measured, 1600);
  // Its group was never scheduled.
  EXPECT_EQ(count_named(counts, "cycles").metric.measured, std::nullopt);
}

TEST(CounterSet, AddsTheCoresOfAHybridWithoutScalingThem) {
  const CpuIdentity cpu{.core = Microarchitecture::GoldenCove, .hybrid = HybridPmus{4, 10}};
  const auto counts = scripted_counts(cpu, {{{4, 700}, {10, 300}}, 100});
  EXPECT_EQ(count_named(counts, "cycles").metric.measured, 200);
  EXPECT_EQ(count_named(counts, "hitm").metric.measured, 400);
}

TEST(CounterSet, AmdsHitmIsAProxyWithoutTheStoreRequests) {
  const auto counts = scripted_counts({Microarchitecture::Zen3}, {{{PERF_TYPE_RAW, 1000}}, 100});
  EXPECT_EQ(count_named(counts, "hitm").metric.measured, 200);
  EXPECT_THAT(count_named(counts, "hitm").metric.source, HasSubstr("proxy"));
  EXPECT_THAT(count_named(counts, "ordering_clears").metric.reason, HasSubstr("no such event"));
}

TEST(CounterSet, WhatIsRefusedIsUnavailableAndNeverZero) {
  for (const int refusal : {EACCES, EPERM, ENOENT}) {
    CounterSet set(plan_counters({Microarchitecture::Zen3}), {},
                   [&](auto, int, int, int) { return OpenedEvent{.error = refusal}; });
    for (const Count& count : set.take()) {
      EXPECT_EQ(count.metric.measured, std::nullopt) << count.name;
      EXPECT_NE(count.metric.reason, "");
      EXPECT_NE(count.remedy, "");
    }
  }
}

TEST(CounterSet, ReadsARealGroupAcrossLaterThreads) {
  NEEDS_ROOT();
  CounterSet set(plan_counters());
  const auto sleep_often = [] {
    for (int naps = 0; naps < 50; ++naps) usleep(500);
  };
  set.start();
  std::thread(sleep_often).join();
  set.stop();
  sleep_often();
  const auto counts = set.take();
  EXPECT_GE(count_named(counts, "context_switches").metric.measured, 45);
  EXPECT_GT(count_named(counts, "task_clock_ns").metric.measured, 0);
  EXPECT_EQ(count_named(set.take(), "context_switches").metric.measured, 0);
}

}  // namespace
}  // namespace contend
