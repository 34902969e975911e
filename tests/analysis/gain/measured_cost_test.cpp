// The statistics and the judgement of `contend cost`, from made-up rounds.
#include "analysis/gain/measured_cost.hpp"

#include <gmock/gmock.h>

#include "analysis/gain/work_pattern.hpp"
#include "base/error.hpp"
#include "tests/analysis/made_up.hpp"

namespace contend::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Two busy threads, whose work takes a second on one CPU.
std::vector<CostRound> rounds_costing(const std::vector<double>& costs) {
  std::vector<CostRound> rounds;
  rounds.reserve(costs.size());
  for (const double cost : costs) {
    rounds.push_back({.spread = {{.elapsed_ns = cost * 5e8, .cpu_ns = cost * 1e9, .threads = 3}},
                      .confined = {{.elapsed_ns = 1e9, .cpu_ns = 1e9, .threads = 3}}});
  }
  return rounds;
}

std::vector<CostRound> five_rounds(double cost, void (*change)(CostRound&) = nullptr) {
  std::vector<CostRound> rounds = rounds_costing(std::vector(5, cost));
  if (change != nullptr) std::ranges::for_each(rounds, change);
  return rounds;
}

std::string why_declined(const std::vector<CostRound>& rounds, const CostSamples& samples = {}) {
  const Metric cost = judge_cost(rounds, samples).cost;
  EXPECT_NE(cost.measured.has_value(), !cost.reason.empty());
  return cost.reason;
}

TEST(MeasuredCost, IsTheMedianWithTheSignTestsInterval) {
  const Metric cost = judge_cost(rounds_costing({9, 3, 4, 5, 6, 7, 8, 1.5, 40}), {}).cost;
  EXPECT_EQ(cost.measured, 6);
  EXPECT_EQ(cost.low, 3);
  EXPECT_EQ(cost.high, 9);
}

TEST(MeasuredCost, NeedsFiveRoundsThatAgree) {
  EXPECT_FALSE(judge_cost({}, {}).cost.measured);
  EXPECT_FALSE(judge_cost(rounds_costing({3, 3, 3, 3}), {}).cost.low);
  EXPECT_FALSE(is_settled(rounds_costing({3, 3, 3, 3}), {}));
  EXPECT_TRUE(is_settled(rounds_costing({3, 3.05, 3, 2.95, 3}), {}));
  EXPECT_FALSE(is_settled(rounds_costing({3, 3, 3, 3, 9}), {}));
  EXPECT_TRUE(is_settled(rounds_costing({3, 3, 3, 3, 9, 3, 3, 3}), {}));
}

TEST(MeasuredCost, SaysWhenItShiftsBetweenRounds) {
  EXPECT_THAT(judge_cost(rounds_costing({3, 9, 3, 9, 3}), {}).notes,
              Contains(HasSubstr("3.00x to 9.00x")));
  EXPECT_THAT(judge_cost(five_rounds(1), {}).notes, ElementsAre());
}

TEST(MeasuredCost, OfAFixedTimeNeedsTheWork) {
  EXPECT_THAT(why_declined(five_rounds(2)), HasSubstr("--work"));
  // With half a second each, one thread makes steps 4 times as fast and the other no faster.
  const auto counted = five_rounds(2, [](CostRound& round) {
    round.spread.work = {100, 1e6};
    round.confined.work = {200, 5e5};
  });
  EXPECT_DOUBLE_EQ(judge_cost(counted, {}).cost.measured.value(), 2 / (1 / 4.0 + 1));
}

TEST(MeasuredCost, AddsTheCountsOfThreadsThatGetUnevenShares) {
  const auto brief = five_rounds(2, [](CostRound& round) {
    round.spread.work = {400, 400};
    round.confined.work = {100, 300};
    round.confined.sleeps = 300;
  });
  EXPECT_DOUBLE_EQ(judge_cost(brief, {}).cost.measured.value(), 1);
}

TEST(CostSamples, SeeWaitingOnlyWhereBytesAreShared) {
  for (const uint64_t offset : {0, 8}) {
    const Recording recording =
        MadeUp()
            .line({"S::a", 0, 800, "one()", 1, AccessKind::Swap, {.polls = true}},
                  {"S::b", offset, 800})
            .recording;
    EXPECT_NEAR(compare_samples(recording, recording).polling_share, offset == 0 ? 0.4 : 0, 1e-9);
  }
}

TEST(MeasuredCost, DeclinesWhatIsUnfair) {
  const auto why = [](double cost, void (*change)(CostRound&)) {
    return why_declined(five_rounds(cost, change));
  };
  EXPECT_EQ(why(3, nullptr), "");
  EXPECT_THAT(why(0.7, nullptr), HasSubstr("cache"));
  EXPECT_THAT(why(3, [](CostRound& r) { r.confined.threads = 2; }), HasSubstr("3 threads"));
  EXPECT_THAT(why(3, [](CostRound& r) { r.confined.elapsed_ns /= 2; }), HasSubstr("did not stay"));
  EXPECT_THAT(why(3, [](CostRound& r) { r.control = 1.9; }), HasSubstr("shares nothing"));
  EXPECT_THAT(why(1, [](CostRound& r) { r.spread.elapsed_ns = 1e9; }), HasSubstr("never have met"));
  EXPECT_THAT(why(3, [](CostRound& r) { r.spread.cpu_ns = r.confined.cpu_ns = 1e6; }),
              HasSubstr("more work"));
  const auto switches = [](CostRound& r) {
    r.confined.sleeps = 100'000;
    r.confined.kernel_ns = 3e8;
  };
  EXPECT_THAT(why(3, switches), HasSubstr("wake each other"));
}

TEST(MeasuredCost, DeclinesSpinningButNotAMutexThatSleeps) {
  EXPECT_THAT(why_declined(five_rounds(3), {.polling_share = 0.4}), HasSubstr("spin"));
  EXPECT_THAT(why_declined(five_rounds(3), {.retry_share = 0.4}), HasSubstr("spin"));
  EXPECT_THAT(why_declined(five_rounds(1.2), {{{.spread_share = 0.1, .confined_share = 0.5}}}),
              HasSubstr("spin"));
  const auto sleeping = five_rounds(3, [](CostRound& round) {
    round.spread.sleeps = 100'000;
    round.spread.kernel_ns = 1e9;
  });
  const MeasuredCost result = judge_cost(sleeping, {.retry_share = 0.4});
  EXPECT_EQ(result.parts.at(0).kind, "sleeping");
  EXPECT_DOUBLE_EQ(result.parts.at(0).share, 0.5);
}

TEST(MeasuredCost, IsDividedByHowTheSamplesDiffer) {
  const CostSamples samples{{{.subject = "hot anyway", .spread_share = 0.3, .confined_share = 0.7},
                             {.subject = "costly", .spread_share = 0.5, .confined_share = 0.1}}};
  const MeasuredCost result = judge_cost(five_rounds(3), samples);
  EXPECT_EQ(result.parts.at(0).name, "costly");
  EXPECT_NEAR(result.parts.at(0).share, 0.7, 1e-9);
  EXPECT_NEAR(result.parts.at(1).share, 0.1, 1e-9);
  EXPECT_NEAR(result.unexplained.value(), 0.2, 1e-9);

  EXPECT_EQ(judge_cost(five_rounds(1.1), {{{.spread_share = 0.5}}}).parts.at(0).share, 1);
  EXPECT_EQ(judge_cost(five_rounds(3), {}).unexplained, 1);
  EXPECT_FALSE(judge_cost(five_rounds(3), {.missing = "Sampling failed."}).unexplained);
}

TEST(CostSamples, FindTheSameInstructionsAtOtherData) {
  const Recording spread = MadeUp().stats_line(800).recording;
  Recording confined = spread;
  LineEvidence& line = confined.lines[0];
  line = {.address = 0x9000, .lone_touches = line.touches};
  for (Touch& touch : line.lone_touches) touch = {touch.tid, 0x9000, 8, touch.kind, touch.stack};
  line.lone_touches[0].alone = 200;
  const CostSamples samples = compare_samples(spread, confined);
  ASSERT_EQ(samples.lines.size(), 1);
  EXPECT_NEAR(samples.lines[0].spread_share, 0.8, 1e-9);
  EXPECT_NEAR(samples.lines[0].confined_share, 0.1, 1e-9);
}

TEST(WorkPattern, AddsUpMatchesAndKeepsGroupsApart) {
  EXPECT_THAT(WorkPattern("\\d+ ops").counts_in("7 s\n10 ops, 5 ops\n1 ops"), ElementsAre(16));
  EXPECT_THAT(WorkPattern("([\\d,]+) in ([0-9]+(\\.[0-9]+)?) out").counts_in("1,200 in 2.5 out"),
              ElementsAre(1200, 2.5));
  EXPECT_THROW(WorkPattern("("), Error);
  EXPECT_THROW(WorkPattern("([0-9]+) ops").counts_in("done"), Error);
  EXPECT_THROW(WorkPattern("([0-9]*)").counts_in("0 ops"), Error);
}

}  // namespace
}  // namespace contend::test
