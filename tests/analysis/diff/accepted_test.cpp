// Every line that a gate offers accepts its finding, also in the next run.
#include <gmock/gmock.h>

#include <random>

#include "tests/analysis/diff/diff_of.hpp"

namespace contend::test {
namespace {

Finding only_finding(const MadeUp& run) { return findings_of(run.report()).at(0); }

std::string offered(const MadeUp& run) { return AcceptedFindings::entry_for(only_finding(run)); }

bool accepts(const std::string& text, const MadeUp& run) {
  const Finding finding = only_finding(run);
  return AcceptedFindings(text, "accepted.txt").covers(finding, finding.kind);
}

MadeUp fields(const std::string& first, const std::string& second) {
  return MadeUp().line({first, 0, 400}, {second, 8, 400});
}

TEST(Accepted, AnyNameComesBackAsItselfAndNoOther) {
  const std::vector<std::string> pieces = {"a", ";",  "#",  " ",    "\t",    "*",   "[",
                                           "]", "\"", "\\", ",",    "\\x41", "\n",  "\r",
                                           "é", "'",  "<",  "\x1b", "\xff",  {'\0'}};
  std::mt19937 random(1);
  const auto any_name = [&] {
    std::string name;
    for (size_t left = 1 + random() % 5; left > 0; --left) name += pieces[random() % pieces.size()];
    return name;
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string first = any_name();
    const std::string second = any_name();
    const std::string line = "  " + offered(fields(first, second)) + "  # 40%\r\n";
    ASSERT_TRUE(accepts(line, fields(first, second))) << line;
    ASSERT_FALSE(accepts(line, fields(first + "z", second))) << line;
  }
}

TEST(Accepted, QuotesOnlyWhatNeedsThem) {
  EXPECT_EQ(offered(fields("Box<';'>::a", "Buf<[u8; 4]>::b")),
            R"(false-sharing "Box<';'>::a"; Buf<[u8; 4]>::b)");
  EXPECT_TRUE(
      accepts(R"(false-sharing "Box<';'>::"* # both)", fields("Box<';'>::a", "Box<';'>::b")));
}

TEST(Accepted, UnquotedNamesKeepTheirBackslashesAndQuotes) {
  EXPECT_TRUE(accepts(R"(false-sharing Box<'\x41'>::a; "odd" name)",
                      fields(R"(Box<'\x41'>::a)", R"("odd" name)")));
  EXPECT_TRUE(
      accepts("false-sharing f()::{lambda()#1}::a; b #;c", fields("f()::{lambda()#1}::a", "b")));
}

TEST(Accepted, GeneratedCodeGoesWithoutItsAddress) {
  const auto run = [](const std::string& function, const std::string& module) {
    MadeUp made = fields("", "");
    for (Stack& stack : made.recording.stacks) stack = {{.function = function, .module = module}};
    return made;
  };
  for (const auto& [first, second, module] :
       {std::tuple{"[jit]+0x7f0010", "[jit]+0x7e5520", "[jit]"},
        {"0x7f0010", "0x7e5520", ""},
        {"App$$Lambda$14/0x0000000800c03000.run", "App$$Lambda$15/0x00007f1c00c01a00.run", "[jit]"},
        {"JS:~serve app.js:3", "JS:*serve app.js:3", "[jit]"}}) {
    EXPECT_TRUE(accepts(offered(run(first, module)), run(second, module))) << first;
    EXPECT_TRUE(accepts(std::string("false-sharing ") + first, run(first, module))) << first;
  }
}

TEST(Accepted, ALockStaysAcceptedWhenAnotherShardOrWaiterNamesIt) {
  EXPECT_TRUE(
      accepts(offered(waiting_at("shards[3].guard", {})), waiting_at("shards[5].guard", {})));
  EXPECT_TRUE(accepts("lock shards[3].guard", waiting_at("shards[3].guard", {})));
  const Stack put = {code("Guard::lock()", 3), code("put()", 10)};
  const Stack get = {code("Guard::lock()", 3), code("get()", 20)};
  const std::string line = offered(waiting_at("mutex in put()", {put, get}));
  EXPECT_TRUE(accepts(line, waiting_at("mutex in get()", {get, put})));
  EXPECT_FALSE(accepts(line, waiting_at("mutex in get()", {get})));
}

TEST(Accepted, ANeighbourMustBeListedOnlyOnceItIsMoreThanAStraySample) {
  const auto with_neighbour = [](uint64_t samples) {
    MadeUp run =
        MadeUp().stats_line(20).line({"Stats::errors", 16, samples}, {"Stats::hits", 0, 1});
    Touch neighbour = run.recording.lines.back().touches[0];
    run.recording.lines.pop_back();
    neighbour.address = run.recording.lines[0].address + 16;
    neighbour.sightings = samples;
    run.recording.lines[0].touches.push_back(neighbour);
    return run;
  };
  const std::string line = offered(MadeUp().stats_line(20));
  EXPECT_TRUE(accepts(line, with_neighbour(1)));
  EXPECT_FALSE(accepts(line, with_neighbour(10)));
}

}  // namespace
}  // namespace contend::test
