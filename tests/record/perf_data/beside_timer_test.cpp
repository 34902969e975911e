// A live hardware source, as far as it can run without a PMU: its samples mixed with a timer's,
// the recording that keeps them, and the self-test's judgement of them.
#include <gmock/gmock.h>

#include "analysis/findings/findings.hpp"
#include "analysis/findings/self_test_verdict.hpp"
#include "record/recording_builder.hpp"
#include "record/store/recording_file.hpp"
#include "tests/record/perf_data/arena_program.hpp"

namespace contend::test {
namespace {

class BesideTimer : public testing::Test {
 protected:
  // Two threads add to words `stride` bytes apart. For each timer sample the processor takes one of
  // the addition, whose load is `access`, and one of an operation that touches no memory.
  Recording record(uint64_t stride, std::optional<HardwareAccess> access,
                   bool sees_hitm = true) const {
    constexpr int kFirstArgument = 5;
    constexpr uint64_t kLockAddBytes = 5;
    Symbolizer symbolizer({.live = false});
    RecordingBuilder builder(symbolizer, {.method = {"ibs", 1'000'000, true, sees_hitm}});
    builder.handle({1, 7, 7, Mapped{program.code()}});
    for (uint64_t tick = 0; tick < 600; ++tick) {
      const int thread = int(tick % 2);
      const uint64_t word = program["arena"] + thread * stride;
      const auto take = [&](uint64_t delay_ns, Sample sample, uint64_t ip) {
        sample.cpu = thread;
        for (const int number : {kFirstArgument, Registers::kStackPointer})
          sample.state.registers.set(number, word);
        sample.state.registers.set(Registers::kInstructionPointer, ip);
        builder.handle({tick * 500'000 + delay_ns, 7, 7 + thread, sample});
      };
      if (access) access->address = word;
      take(10, {}, program["locked8"] + kLockAddBytes);
      take(20, {.precise = true, .hardware = access}, program["locked8"]);
      take(30, {.precise = true}, program["main"]);
    }
    return builder.finish();
  }

  SelfTestOutcome self_test(std::optional<HardwareAccess> when_packed,
                            std::optional<HardwareAccess> when_padded,
                            bool sees_hitm = true) const {
    return judge_self_test(make_report(record(8, when_packed, sees_hitm), {}),
                           make_report(record(128, when_padded, sees_hitm), {}))
        .outcome;
  }

  const HardwareAccess hitm{.latency_cycles = 120, .level = MemoryLevel::L3, .local_hitm = true};
  const HardwareAccess miss{.latency_cycles = 120, .level = MemoryLevel::L3};
  const HardwareAccess hit{.level = MemoryLevel::L1};
  const TempDir folder;
  const ArenaProgram program{folder};
};

TEST_F(BesideTimer, TheTimerGivesTheShareAndTheProcessorTheFiguresAlsoAfterSaving) {
  Recording recording = record(8, hitm);
  recording.hardware.node_of_cpu = {0, 1};
  const Recording loaded = load_recording(folder.write("saved", recording_bytes(recording)));
  for (const uint32_t line_size : {64, 128}) {
    const Report report = make_report(loaded, {.line_size = line_size});
    EXPECT_EQ(report.quality.counts.samples, 600U);
    EXPECT_TRUE(report.quality.conclusive);
    ASSERT_EQ(report.lines.size(), 1U);
    const LineFinding& line = report.lines[0];
    EXPECT_NEAR(line.share, 1, 0.01);
    EXPECT_EQ(line.hardware->counts.local_hitm_cycles, 600U * 120);
    EXPECT_THAT(line.hardware->nodes, testing::ElementsAre(0, 1));
    EXPECT_EQ(line.accesses.at(0).loads.local_hitm, 300U);
    EXPECT_EQ(report.hitm_lines.at(0).finding, 0U);
  }
}

TEST_F(BesideTimer, AProcessorThatCannotReportHitmIsNeverClean) {
  EXPECT_TRUE(make_report(record(128, hit), {}).quality.conclusive);
  EXPECT_FALSE(make_report(record(128, hit, false), {}).quality.conclusive);
}

TEST_F(BesideTimer, TheSelfTestPassesOnlyWhenTheProcessorItselfShowsTheDifference) {
  EXPECT_EQ(self_test(hitm, hit), SelfTestOutcome::Passed);
  EXPECT_EQ(self_test(miss, hit), SelfTestOutcome::Failed);
  EXPECT_EQ(self_test(hitm, hitm), SelfTestOutcome::Failed);
  EXPECT_EQ(self_test(std::nullopt, std::nullopt), SelfTestOutcome::Failed);
  EXPECT_EQ(self_test(miss, hit, false), SelfTestOutcome::Passed);
  EXPECT_EQ(self_test(miss, miss, false), SelfTestOutcome::Failed);
}

TEST(HardwareTally, KeepsExactHitmCountsWhileItForgetsColdLines) {
  HardwareTally tally(100);
  for (uint64_t i = 1; i <= 10'000; ++i) {
    const bool hot = i % 500 == 0;
    const HardwareAccess access{.address = hot ? 64 : 128 * i, .local_hitm = hot};
    tally.add_to_line(access, {.location = {1, access.address}, .precise = {.transferred = hot}});
  }
  const HardwareEvidence evidence = tally.finish([](HardwareLine&, SiteId, uint64_t) {});
  ASSERT_EQ(evidence.lines.size(), 1U);
  EXPECT_EQ(evidence.lines[0].counts.local_hitm, 20U);
}

}  // namespace
}  // namespace contend::test
