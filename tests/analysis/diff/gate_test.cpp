// The gates and the accepted findings, through the command line, with their exit statuses.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "record/store/recording_file.hpp"
#include "tests/analysis/diff/diff_of.hpp"
#include "tests/support/process.hpp"

namespace contend::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Gate : public ::testing::Test {
 protected:
  std::string save(const MadeUp& made_up) {
    return folder.write(std::to_string(++files), recording_bytes(made_up.recording));
  }
  static MadeUp with_locks(uint64_t samples_each = 1000) {
    return MadeUp(samples_each).lock("Log::guard", 2, 1000);
  }
  static int status(const std::string& path, const std::string& rule) {
    return run_contend({"report", path, "--fail-on", rule}).status;
  }
  Finished with_accepted(const std::string& text) {
    return run_contend({"report", shared, "--fail-on", "false-sharing", "--accepted",
                        folder.write("accepted.txt", text)});
  }

  TempDir folder;
  int files = 0;
  std::string shared = save(with_locks().stats_line(100));
  std::string clean = save(with_locks());
  std::string lockless = save(MadeUp());
  std::string blind = save(with_locks(20));
};

TEST_F(Gate, ReportFailsOnlyOverTheLimit) {
  EXPECT_EQ(status(shared, "false-sharing"), 3);
  EXPECT_EQ(status(shared, "False-Sharing:9.5%"), 3);
  EXPECT_EQ(status(shared, "false-sharing:11"), 0);
  EXPECT_EQ(status(shared, "true-sharing"), 0);
  EXPECT_EQ(status(shared, "fences,false-sharing"), 3);
  EXPECT_EQ(status(clean, "false-sharing"), 0);
}

TEST_F(Gate, ALimitMayBeLowerThanWhatIsShown) {
  const std::string faint = save(MadeUp(10'000).stats_line(30));
  EXPECT_EQ(status(faint, "false-sharing"), 0);
  EXPECT_EQ(status(faint, "false-sharing:0.2"), 3);
}

TEST_F(Gate, AFewSamplesNeitherFailNorPass) {
  for (const uint64_t samples_each : {60, 400}) {
    const MadeUp five = proven(MadeUp(samples_each).line({"S::a", 0, 3}, {"S::b", 8, 2}));
    EXPECT_EQ(status(save(five), "false-sharing"), 4);
  }
  EXPECT_EQ(status(save(MadeUp().stats_line(10)), "false-sharing"), 3);
  EXPECT_EQ(status(save(MadeUp().lock("Log::guard", 1, 30'000'000)), "locks"), 4);
}

TEST_F(Gate, ABlindRunNeverPasses) {
  EXPECT_EQ(status(blind, "false-sharing"), 4);
  EXPECT_EQ(status(save(MadeUp(20).stats_line(19)), "false-sharing"), 3);
  EXPECT_EQ(status(lockless, "locks"), 4);
  EXPECT_EQ(status(blind, "locks"), 4);
  EXPECT_EQ(status(clean, "locks"), 0);
  EXPECT_EQ(status(save(MadeUp().lock("Ledger::guard", 3000, 600'000'000)), "locks:10"), 3);
}

TEST_F(Gate, RefusesABadRule) {
  for (const char* rule :
       {"sharing", "false-sharing:", "false-sharing:x", "false-sharing:101", "false-sharing:nan"}) {
    EXPECT_EQ(status(shared, rule), 2) << rule;
  }
}

TEST_F(Gate, PrintsTheLineThatAcceptsAFinding) {
  const std::string out = with_accepted("").out;
  const Finished again = with_accepted(out.substr(out.rfind('\n', out.size() - 2)));
  EXPECT_EQ(again.status, 0);
  EXPECT_THAT(again.out, HasSubstr("1 accepted"));
}

TEST_F(Gate, EveryFormatOffersALineThatWorks) {
  const std::string odd =
      save(with_locks().line({"Box<';'>::a #1\n", 0, 400}, {"caf\xe9, \xe2\x80\xa8, é", 8, 400}));
  const auto gate = [&](const std::string& format, const std::string& accepted) {
    return run_contend({"diff", clean, odd, "--fail-on-new", format, "--accepted",
                        folder.write("accepted.txt", accepted)});
  };
  const auto line_in = [](const std::string& out) {
    const size_t start = out.find("  false-sharing ");
    return out.substr(start, out.find('\n', start) - start);
  };
  const auto json = nlohmann::json::parse(gate("--json", "").out);
  for (const std::string& line :
       {json["gate"]["offences"][0]["entry"].get<std::string>(),
        line_in(gate("--markdown", "").out), line_in(gate("--with-atomics", "").out)}) {
    EXPECT_EQ(gate("--json", line).status, 0) << line;
  }
}

TEST_F(Gate, AcceptsOnlyWhatIsListed) {
  EXPECT_EQ(with_accepted("false-sharing Stats::*").status, 0);
  EXPECT_EQ(with_accepted("false-sharing Stats::hits; Stats::errors").status, 3);
  EXPECT_EQ(with_accepted("true-sharing Stats::hits; Stats::misses").status, 3);
  EXPECT_EQ(with_accepted("# false-sharing Stats::*").status, 3);
  EXPECT_EQ(with_accepted("\xef\xbb\xbf# why\r\n\r\n FALSE-SHARING\tStats::misses ;Stats::hits;\t# "
                          "rare\r\n")
                .status,
            0);
}

TEST_F(Gate, NamesTheBadLineOfTheAcceptedFile) {
  const Finished finished = with_accepted("# old\r\nStats::hits\r\n");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("line 2"));
}

TEST_F(Gate, DiffFailsOnlyOnWhatIsNew) {
  const auto diff = [](const std::string& before, const std::string& after) {
    return run_contend({"diff", before, after, "--fail-on-new"}).status;
  };
  EXPECT_EQ(diff(clean, shared), 3);
  EXPECT_EQ(diff(shared, shared), 0);
  EXPECT_EQ(diff(shared, clean), 0);
  EXPECT_EQ(diff(shared, blind), 4);
  EXPECT_EQ(diff(blind, shared), 4);
  EXPECT_EQ(diff(blind, clean), 0);
  EXPECT_EQ(run_contend({"diff", clean, shared}).status, 0);
  EXPECT_EQ(run_contend({"diff", clean, shared, "--fail-on-new", "--accepted",
                         folder.write("accepted.txt", "false-sharing Stats::*")})
                .status,
            0);
}

TEST_F(Gate, DiffNeedsLocksUnlessTheyAreLeftOut) {
  const std::string hot = save(MadeUp().lock("Ledger::guard", 3000, 600'000'000));
  for (const std::string& before : {clean, hot, lockless}) {
    const Finished finished = run_contend({"diff", before, lockless, "--fail-on-new"});
    EXPECT_EQ(finished.status, 4);
    EXPECT_THAT(finished.out, HasSubstr("--no-locks"));
    EXPECT_EQ(run_contend({"diff", before, lockless, "--fail-on-new", "--no-locks"}).status, 0);
  }
  EXPECT_EQ(run_contend({"diff", lockless, hot, "--fail-on-new"}).status, 4);
  EXPECT_EQ(run_contend({"diff", clean, hot, "--fail-on-new"}).status, 3);
  EXPECT_EQ(run_contend({"diff", clean, hot, "--fail-on-new", "--no-locks"}).status, 0);
  EXPECT_EQ(run_contend({"diff", clean, save(MadeUp().stats_line(100)), "--fail-on-new"}).status,
            3);
}

TEST_F(Gate, DiffLeavesUncontendedAtomicsOutUnlessAsked) {
  MadeUp run = with_locks().fence("publish()", 400);
  EXPECT_EQ(run_contend({"diff", clean, save(run), "--fail-on-new"}).status, 3);
  run.recording.fences[0].instruction = "lock xadd";
  run.recording.fences[0].standalone = false;
  const std::string atomic = save(run);
  EXPECT_EQ(run_contend({"diff", clean, atomic, "--fail-on-new"}).status, 0);
  EXPECT_EQ(run_contend({"diff", clean, atomic, "--fail-on-new", "--with-atomics"}).status, 3);
  EXPECT_EQ(status(atomic, "fences"), 3);
}

TEST_F(Gate, DiffShowsNoRunTimes) {
  EXPECT_THAT(run_contend({"report", shared}).out, HasSubstr("1.00 s"));
  EXPECT_THAT(run_contend({"diff", shared, clean}).out +
                  run_contend({"diff", shared, clean, "--markdown"}).out,
              Not(HasSubstr("1.00 s")));
}

TEST_F(Gate, DiffWritesJson) {
  const auto json =
      nlohmann::json::parse(run_contend({"diff", shared, clean, "--fail-on-new", "--json"}).out);
  EXPECT_EQ(json["counts"]["fixed"], 1);
  EXPECT_EQ(json["changes"][0]["before"]["share"], 0.1);
  EXPECT_EQ(json["changes"][0]["before"]["places"][0]["source"], "server.cpp:10");
  EXPECT_TRUE(json["changes"][0]["after"].is_null());
  EXPECT_EQ(json["gate"]["outcome"], "passed");
}

TEST_F(Gate, NamesStayTextInADiff) {
  const std::string odd =
      save(MadeUp().line({"S<a|b>::`x`\x1b[2J", 0, 400}, {"S::<b>*y*", 8, 400}));
  const std::string markdown = run_contend({"diff", clean, odd, "--markdown"}).out;
  EXPECT_THAT(markdown, HasSubstr("`S<a\\|b>::'x'"));
  EXPECT_THAT(markdown, HasSubstr("each of S\\<a\\|b\\>"));
  EXPECT_THAT(markdown + run_contend({"diff", clean, odd, "--fail-on-new"}).out,
              Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace contend::test
