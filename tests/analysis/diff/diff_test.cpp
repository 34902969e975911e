// What a diff makes of pairs of made-up recordings.
#include "analysis/diff/diff.hpp"

#include <gmock/gmock.h>

#include <random>

#include "tests/analysis/made_up.hpp"

namespace contend::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using enum ChangeKind;

Diff diff_of(const MadeUp& before, const MadeUp& after) {
  return make_diff(before.report(), after.report(), 0.005);
}

std::vector<ChangeKind> changes(const MadeUp& before, const MadeUp& after) {
  std::vector<ChangeKind> kinds;
  for (const Change& change : diff_of(before, after).changes) kinds.push_back(change.kind);
  return kinds;
}

TEST(Diff, TellsFixedFromNew) {
  EXPECT_THAT(changes(MadeUp().stats_line(400), MadeUp()), ElementsAre(Fixed));
  EXPECT_THAT(changes(MadeUp(), MadeUp().stats_line(400)), ElementsAre(New));
  EXPECT_THAT(changes(MadeUp(), MadeUp()), IsEmpty());
}

TEST(Diff, IgnoresAddressesAndTheLengthOfARun) {
  EXPECT_THAT(changes(MadeUp().stats_line(400), MadeUp(3000, 0x7f0000).stats_line(1230)),
              ElementsAre(Unchanged));
}

TEST(Diff, ReportsOnlyChangesBeyondSamplingError) {
  EXPECT_THAT(changes(MadeUp().stats_line(400), MadeUp().stats_line(430)), ElementsAre(Unchanged));
  EXPECT_THAT(changes(MadeUp().stats_line(400), MadeUp().stats_line(700)), ElementsAre(Worse));
  EXPECT_THAT(changes(MadeUp().stats_line(400), MadeUp().stats_line(100)), ElementsAre(Better));
  EXPECT_THAT(changes(MadeUp().stats_line(4), MadeUp().stats_line(6)), ElementsAre(Unchanged));
  EXPECT_THAT(changes(MadeUp(), MadeUp().stats_line(6)), ElementsAre(Uncertain));
  EXPECT_THAT(changes(MadeUp().stats_line(6), MadeUp()), ElementsAre(Fixed));
  EXPECT_THAT(changes(MadeUp(400).stats_line(3), MadeUp(400)), ElementsAre(Uncertain));
}

TEST(Diff, NeverCallsChanceNewOrFixed) {
  std::mt19937 random(1);
  for (const double share : {0.001, 0.005, 0.01, 0.05, 0.5}) {
    std::binomial_distribution<uint64_t> samples(1000, share);
    for (int trial = 0; trial < 200; ++trial) {
      const uint64_t after = samples(random);
      const uint64_t before = samples(random);
      const Diff diff = diff_of(MadeUp().stats_line(before), MadeUp().stats_line(after));
      ASSERT_EQ(diff.count(New) + diff.count(Fixed), 0) << share;
    }
  }
}

TEST(Diff, ABlindRunProvesNothing) {
  EXPECT_THAT(changes(MadeUp().stats_line(900), MadeUp(20)), ElementsAre(Uncertain));
  EXPECT_THAT(changes(MadeUp(20), MadeUp().stats_line(900)), ElementsAre(Uncertain));
}

TEST(Diff, SaysWhatOnlyMoved) {
  const auto detail = [](const Use& first, const Use& second) {
    const Diff diff = diff_of(MadeUp().stats_line(400), MadeUp().line(first, second));
    return diff.changes.size() == 1 && diff.count(Moved) == 1 ? diff.changes[0].detail : "";
  };
  const Use hits{"Stats::hits", 0, 400};
  EXPECT_THAT(detail(hits, {"Stats::misses", 32, 400}), HasSubstr("byte 8 to byte 32"));
  EXPECT_THAT(detail(hits, {"Stats::errors", 8, 400}), HasSubstr("now at Stats::errors"));
  EXPECT_THAT(detail(hits, {"Stats::misses", 8, 400, "miss()"}), HasSubstr("now in miss()"));
  EXPECT_THAT(detail(hits, {"Stats::misses", 8, 400, "serve()", 12}), HasSubstr("server.cpp:12"));
  EXPECT_THAT(detail({"Stats::a", 0, 400}, {"Stats::b", 8, 400}), HasSubstr("Stats::a, Stats::b"));
}

TEST(Diff, TheOptimisersClonesAreOneFunction) {
  const std::string clone = "serve() [clone .isra.0]";
  EXPECT_THAT(changes(MadeUp().stats_line(400), MadeUp().line({"Stats::hits", 0, 400, clone},
                                                              {"Stats::misses", 8, 400, clone})),
              ElementsAre(Unchanged));
}

TEST(Diff, AnotherTypeInTheSameFunctionIsNew) {
  const MadeUp queue = MadeUp().line({"Queue::head", 0, 400}, {"Queue::tail", 8, 400});
  EXPECT_THAT(changes(MadeUp().stats_line(400), queue), ElementsAre(New, Fixed));
  EXPECT_THAT(changes(MadeUp().stats_line(400), MadeUp(queue).stats_line(400)),
              ElementsAre(New, Unchanged));
}

TEST(Diff, FalseSharingOnATrulySharedLineIsNew) {
  EXPECT_THAT(changes(MadeUp().line({"Stats::hits", 0, 400}, {"Stats::hits", 0, 400}),
                      MadeUp().stats_line(400)),
              ElementsAre(New));
}

TEST(Diff, MatchesStrippedBuildsByTheirPlaceInTheLine) {
  EXPECT_THAT(changes(MadeUp().line({"", 0, 400, "server+0x10"}, {"", 8, 400, "server+0x20"}),
                      MadeUp().line({"", 0, 400, "server+0x50"}, {"", 8, 400, "server+0x60"})),
              ElementsAre(Moved));
}

TEST(Diff, WhatACureUncoversIsNotNew) {
  EXPECT_THAT(changes(MadeUp().stats_line(990), MadeUp().fence("serve()", 1900)),
              ElementsAre(Fixed));
  EXPECT_THAT(changes(MadeUp().stats_line(990), MadeUp().fence("publish()", 100)),
              ElementsAre(Fixed, Uncertain));
  EXPECT_THAT(changes(MadeUp(), MadeUp().fence("publish()", 100)), ElementsAre(New));
}

TEST(Diff, ComparesLocksOnlyWhereTheyWereObserved) {
  const MadeUp calm = MadeUp().lock("Log::guard", 2, 1000);
  const MadeUp hot = MadeUp().lock("Ledger::guard", 3000, 600'000'000);
  EXPECT_THAT(changes(calm, hot), ElementsAre(New));
  EXPECT_THAT(changes(hot, calm), ElementsAre(Fixed));
  EXPECT_THAT(changes(hot, MadeUp()), ElementsAre(Uncertain));
  EXPECT_THAT(changes(calm, MadeUp().lock("Ledger::guard", 1, 30'000'000)), ElementsAre(Uncertain));
}

}  // namespace
}  // namespace contend::test
