// A rename is no regression, and a regression is no rename.
#include <gmock/gmock.h>

#include "tests/analysis/diff/diff_of.hpp"

namespace contend::test {
namespace {

using ::testing::ElementsAre;
using enum ChangeKind;

MadeUp pair_of(const std::string& first, const std::string& second, const std::string& function,
               int line, uint64_t samples = 200, uint64_t offset = 0) {
  return MadeUp().line({first, offset, samples, function, line},
                       {second, offset + 8, samples, function, line + 1});
}

TEST(Renames, ALineIsFollowedWhereTheRestAgrees) {
  const MadeUp before = pair_of("Stats::hits", "Stats::misses", "serve()", 10);
  for (const auto& [first, second] : {std::pair{"Stats::hits", "Stats::misses"},
                                      {"Stats::found", "Stats::lost"},
                                      {"Tally::hits", "Tally::misses"}}) {
    for (const char* function : {"serve()", "answer()"}) {
      for (const int line : {10, 50}) {
        EXPECT_THAT(changes(before, pair_of(first, second, function, line)),
                    ElementsAre(::testing::AnyOf(Moved, Unchanged)))
            << first << " in " << function << " at " << line;
      }
    }
  }
}

TEST(Renames, OtherDataIsNew) {
  const MadeUp before = pair_of("Stats::hits", "Stats::misses", "serve()", 10);
  EXPECT_THAT(changes(before, pair_of("Stats::sent", "Stats::lost", "send()", 50, 200, 16)),
              ElementsAre(New, Fixed));
  EXPECT_THAT(changes(before, pair_of("Queue::head", "Queue::tail", "send()", 50)),
              ElementsAre(New, Fixed));
}

TEST(Renames, UnnamedMemoryIsFollowedUnlessItsCostSaysOtherwise) {
  const MadeUp before = pair_of("", "", "serve()", 10, 50);
  EXPECT_THAT(changes(before, pair_of("", "", "answer()", 10, 50)), ElementsAre(Moved));
  EXPECT_THAT(changes(before, pair_of("", "", "answer()", 50, 50)), ElementsAre(Moved));
  EXPECT_EQ(gate_on(before, pair_of("", "", "answer()", 50, 700)), GateOutcome::Failed);
}

TEST(Renames, OneFindingExcusesOnlyOne) {
  EXPECT_THAT(changes(MadeUp().fence("publish()", 200), MadeUp().fence("post()", 200)),
              ElementsAre(Moved));
  EXPECT_THAT(
      changes(MadeUp().fence("publish()", 200), MadeUp().fence("post()", 200).fence("poll()", 200)),
      ElementsAre(New, Moved));
}

TEST(Renames, ALockWithoutANameIsFollowed) {
  const MadeUp before = waiting_at("mutex in put()", {{code("put()", 10), code("run()", 90)}});
  const auto after = [](const Frame& waiter, const Frame& caller) {
    return waiting_at("mutex in " + waiter.function, {{waiter, caller}});
  };
  EXPECT_THAT(changes(before, after(code("add()", 10), code("work()", 90))), ElementsAre(Moved));
  EXPECT_THAT(changes(before, after(code("add()", 15), code("run()", 95))), ElementsAre(Moved));
  EXPECT_THAT(changes(before, after(code("log()", 10, "log.cpp"), code("run()", 91))),
              ElementsAre(New, Fixed));
}

TEST(Renames, ALockIsTheSameWhicheverWaiterOrShardNamesIt) {
  const Stack put = {code("put()", 10)};
  const Stack get = {code("get()", 70, "reader.cpp")};
  EXPECT_EQ(
      gate_on(waiting_at("mutex in put()", {put, get}), waiting_at("mutex in get()", {get, put})),
      GateOutcome::Passed);
  EXPECT_THAT(changes(waiting_at("shards[3].guard", {}), waiting_at("shards[].guard", {})),
              ElementsAre(Unchanged));
}

TEST(Renames, ANamedLockIsFollowedOnlyAtItsOwnLine) {
  const MadeUp before = waiting_at("guard", {{code("put()", 10)}});
  EXPECT_THAT(changes(before, waiting_at("table_lock", {{code("put()", 10)}})), ElementsAre(Moved));
  EXPECT_THAT(changes(before, waiting_at("log_lock", {{code("put()", 14)}})),
              ElementsAre(New, Fixed));
}

}  // namespace
}  // namespace contend::test
