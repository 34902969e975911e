// stdout and stderr that are closed, full or gone.
#include <csignal>

#include "tests/cli/files/in_folder.hpp"

namespace contend::test {
namespace {

class Streams : public InFolder {};

// Leaves descriptor 9 as a pipe that has no reader.
constexpr const char* kBrokenPipe = "rm -f pipe; mkfifo pipe; exec 8<>pipe 9>pipe 8<&-; ";

TEST_F(Streams, ARunIsSavedWhateverHasBecomeOfStderr) {
  for (const std::string streams : {"2>/dev/full", "2>&9", "2>&-", "<&- >&- 2>&-"}) {
    const std::string script =
        kBrokenPipe +
        ("rm -f out; contend $command -o out --duration 0.01 -- sh -c 'sleep 0.2; exit 7' " +
         streams);
    EXPECT_EQ(shell(script, {"command=record"}).status, 7) << streams;
    EXPECT_FALSE(recorded("out").is_null()) << streams;
    EXPECT_EQ(shell(script, {"command=stat"}).status, 7) << streams;
    EXPECT_THAT(text("out"), StartsWith("Totals for"));
  }
}

TEST_F(Streams, ARunIsSavedWhenASignalAlsoEndsTheReader) {
  for (const std::string signal : {"INT", "HUP"}) {
    // The last `cat` is outside the group, and reads until Contend has closed descriptor 3.
    shell(
        R"(rm -f out; setsid sh -c 'contend record -o out -- sh -c "kill -$0 0" 2>&1 | tee log' )" +
        signal + " 3>&1 | cat");
    EXPECT_FALSE(recorded("out").is_null()) << signal;
  }
}

TEST_F(Streams, AHangUpDoesNotCostAFileThatIsBeingMeasuredFor) {
  Process litmus({contend_binary(), "litmus", "SB", "--run", "--html", folder_ / "page"});
  ASSERT_TRUE(litmus.await_output("SB"));
  kill(litmus.pid(), SIGHUP);
  litmus.wait();
  EXPECT_TRUE(exists("page"));
}

TEST_F(Streams, APageIsWrittenWhateverHasBecomeOfStdout) {
  for (const std::string stream : {">/dev/full", ">&9", ">&-"}) {
    const Finished failed =
        shell(std::string(kBrokenPipe) +
              "rm -f page; contend litmus SB --run --duration 0.01 --html page " + stream);
    EXPECT_EQ(failed.status, stream == ">&9" ? 128 + SIGPIPE : 1) << stream;
    EXPECT_TRUE(exists("page")) << stream;
  }
}

TEST_F(Streams, AResultThatWasNotWrittenIsAFailure) {
  for (const std::string command :
       {"--version", "--help", "--man-page", "report --help", "list", "report in",
        "report in --json", "report in --folded -", "report in --pprof -",
        "litmus SB --run --duration 0.01", "sim mesi false-sharing"}) {
    const Finished full = shell("contend " + command + " >/dev/full");
    EXPECT_EQ(full.status, 1) << command;
    EXPECT_THAT(full.err, HasSubstr("No space left")) << command;
    EXPECT_EQ(shell("contend " + command + " >&-").status, 1) << command;
    const Finished unread = shell(kBrokenPipe + ("contend " + command) + " >&9");
    EXPECT_EQ(unread.status, 128 + SIGPIPE) << command;
    EXPECT_THAT(unread.err, Not(HasSubstr("cannot"))) << command;
  }
  EXPECT_EQ(shell("contend stat -- true 2>/dev/full").status, 125);
}

TEST_F(Streams, TheTargetKeepsItsDispositionsAndItsClosedStreams) {
  for (const std::string traps : {"", "trap '' PIPE HUP XFSZ; "}) {
    for (const std::string probe :
         {"grep '^Sig[BI]' /proc/self/status", "ls /proc/self/fd <&- 2>&-"}) {
      const std::string recorded = "contend record -- " + probe;
      EXPECT_EQ(shell(traps + recorded).out, shell(traps + probe).out);
    }
  }
}

}  // namespace
}  // namespace contend::test
