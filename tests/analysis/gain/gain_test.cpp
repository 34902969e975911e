// Predictions from made-up recordings, on the simulator's built-in machine.
#include <gmock/gmock.h>

#include "analysis/gain/critical_path.hpp"
#include "analysis/gain/prediction.hpp"
#include "sim/machine_file.hpp"
#include "tests/analysis/made_up.hpp"

namespace contend::test {
namespace {

using ::testing::HasSubstr;

LineFinding predicted(MadeUp made_up, std::optional<int> cores = std::nullopt) {
  const sim::MachineModel model;
  made_up.recording.calibration.machine = sim::machine_text(model);
  Report report = made_up.report();
  predict_gains(report, made_up.recording, {model}, cores);
  return report.lines.at(0);
}

MadeUp counters(uint64_t samples, LoopPace pace, uint64_t second_offset = 8,
                AccessKind kind = AccessKind::Atomic) {
  pace.loop_samples = 1000;
  return MadeUp().line({"S::a", 0, samples, "one()", 1, kind, pace},
                       {"S::b", second_offset, samples, "two()", 2, kind, pace});
}

void expect_around(const Gain& gain, double speed_up) {
  ASSERT_TRUE(gain.range) << gain.basis;
  EXPECT_LE(gain.range->low, speed_up);
  EXPECT_GE(gain.range->high, speed_up);
}

TEST(Gain, OfATightLoopIsItsPaceOverTheInstructionsOwnCost) {
  const LoopPace tight{.instructions = 3, .straight = true, .round_ns = 30};
  expect_around(predicted(counters(1000, tight)).gain, 30 / sim::Costs().atomic_ns);
}

TEST(Gain, PrefersAPaceThatWasMeasuredAlone) {
  const Gain gain = predicted(counters(950, {.round_ns = 60, .solo_round_ns = 20})).gain;
  expect_around(gain, 3);
  EXPECT_THAT(gain.basis, HasSubstr("alone"));
}

TEST(Gain, IsNotTheShareOfSamples) {
  EXPECT_EQ(predicted(counters(150, {.round_ns = 100})).gain.worth_fixing, false);
  EXPECT_LT(predicted(counters(150, {})).gain.range.value().low, 1.02);
  for (const double round_ns : {0, 300}) {
    const Gain exposed = predicted(counters(150, {.awaited = true, .round_ns = round_ns})).gain;
    EXPECT_EQ(exposed.worth_fixing, true) << round_ns;
    expect_around(exposed, 1.15);
  }
}

TEST(Gain, IsNotWorthFixingOnlyWhenItsWholeRangeIsSmall) {
  int dismissed = 0;
  int open = 0;
  for (uint64_t samples = 20; samples <= 400; samples += 20) {
    for (const double round_ns : {0, 100}) {
      const Gain gain = predicted(counters(samples, {.round_ns = round_ns})).gain;
      EXPECT_EQ(gain.worth_fixing == false, gain.range.value().high < 1.05) << samples;
      dismissed += gain.worth_fixing == false ? 1 : 0;
      if (gain.worth_fixing) continue;
      ++open;
      EXPECT_THAT(gain.basis, HasSubstr("contend cost"));
    }
  }
  EXPECT_GT(dismissed, 0);
  EXPECT_GT(open, 0);
}

TEST(Gain, OfAllLinesTogetherExceedsThatOfEach) {
  const LoopPace pace{.awaited = true, .round_ns = 300, .loop_samples = 1000};
  MadeUp two = counters(300, pace);
  EXPECT_FALSE(joint_gain(report_with_gains(two.recording, {}), two.recording));
  two.line({"T::a", 0, 300, "three()", 3, AccessKind::Atomic, pace},
           {"T::b", 8, 300, "four()", 4, AccessKind::Atomic, pace});
  const Report report = report_with_gains(two.recording, {});
  const SpeedUp joint = joint_gain(report, two.recording).value().range.value();
  for (const LineFinding& line : report.lines) EXPECT_GT(joint.low, line.gain.range.value().low);
}

TEST(Gain, OnMoreCoresFollowsTheMachine) {
  const Recording recording = counters(1000, {.instructions = 3, .round_ns = 30}, 0).recording;
  const auto high_with = [&](double transfer_ns) {
    sim::MachineModel machine;
    machine.set_cores(4, {.transfer_ns = transfer_ns});
    const Report report = report_with_gains(recording, {}, 4, machine);
    return report.lines.at(0).scaled_gain.value().range.value().high;
  };
  EXPECT_GT(high_with(200), 1.5 * high_with(40));
}

TEST(Gain, OfALineWithEverySampleIsLargeWithoutAnyLoop) {
  EXPECT_GT(predicted(counters(1000, {})).gain.range.value().low, 1.5);
  EXPECT_GT(predicted(counters(1000, {}, 0)).gain.range.value().low, 1.5);
}

TEST(Gain, OfTrueSharingIsThatOfShards) {
  const LineFinding line = predicted(counters(1000, {.instructions = 3, .round_ns = 30}, 0));
  EXPECT_EQ(line.verdict, Sharing::True);
  expect_around(line.gain, 30 / sim::Costs().atomic_ns);
}

TEST(Gain, HasNoRangeWithoutEvidence) {
  MadeUp by_count = counters(900, {});
  by_count.recording.method.period_ns = 0;
  for (const MadeUp& made_up : {by_count, MadeUp(20).stats_line(19), counters(900, {.polls = true}),
                                counters(900, {}, 0, AccessKind::Swap)}) {
    const Gain gain = predicted(made_up).gain;
    EXPECT_FALSE(gain.range);
    EXPECT_FALSE(gain.basis.empty());
  }
}

TEST(Gain, GrowsWithMoreThreadsOnTheSameLine) {
  MadeUp slots = counters(1000, {.instructions = 3, .straight = true, .round_ns = 30});
  slots.recording.lines[0].touches[1].stack = slots.recording.lines[0].touches[0].stack;
  const LineFinding line = predicted(slots, 8);
  EXPECT_GT(line.scaled_gain.value().range.value().low, line.gain.range.value().high);
}

TEST(Gain, ShrinksWhenMoreThreadsWouldShareEachField) {
  const LineFinding line = predicted(counters(1000, {.instructions = 3, .round_ns = 30}), 8);
  EXPECT_LT(line.scaled_gain.value().range.value().high, line.gain.range.value().high);
}

TEST(CriticalPath, LeavesSerialTimeAlone) {
  Recording recording = MadeUp().recording;
  recording.duration_ns *= 2;
  EXPECT_NEAR(whole_program_speed_up(recording, {{1, {800}}, {2, {800}}}), 2 / 1.2, 0.01);
}

TEST(CriticalPath, WaitsForTheSlowestThread) {
  Recording recording = MadeUp().recording;
  recording.threads[1] = {1, 2, "two", 500, 0, 500'000'000, 500'000'000};
  EXPECT_NEAR(whole_program_speed_up(recording, {{1, {900}}, {2, {100}}}), 1 / 0.4, 0.01);
  EXPECT_NEAR(whole_program_speed_up(recording, {{1, {900}}}), 1 / 0.5, 0.01);
}

TEST(CriticalPath, PoolsThreadsThatEndTogetherUnlessOneHasTheJob) {
  const Recording recording = MadeUp().recording;
  EXPECT_NEAR(whole_program_speed_up(recording, {{1, {800}}, {2, {200}}}), 2, 0.01);
  EXPECT_NEAR(whole_program_speed_up(recording, {{1, {800, true}}, {2, {200}}}), 5, 0.01);
}

}  // namespace
}  // namespace contend::test
