#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>

#include <csignal>

#include "base/files.hpp"
#include "base/text.hpp"
#include "render/json.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kLeaveScreen = "\x1b[?1049l";  // xterm's

// `contend top` on a pseudo-terminal.
class TopOnTerminal {
 public:
  TopOnTerminal(const TempDir& folder, const Words& arguments, const char* term = "xterm") {
    int master = -1;
    int slave = -1;
    const winsize size{.ws_row = 30, .ws_col = 100};
    EXPECT_EQ(openpty(&master, &slave, nullptr, nullptr, &size), 0);
    master_ = FileDescriptor(master);
    slave_ = FileDescriptor(slave);
    fcntl(master, F_SETFD, FD_CLOEXEC);
    Words command{"bash",
                  "-c",
                  R"(exec "$@" <&$0 >&$0 2>&$0)",
                  std::to_string(slave),
                  contend_binary(),
                  "top",
                  "--interval",
                  "0.5"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    process_.emplace(command, RunOptions{.folder = folder.path(),
                                         .environment = {std::string("TERM=") + term,
                                                         "TMPDIR=" + folder.path()}});
  }

  // Reads on until the text comes. ncurses sends only what changed, so Ctrl-L asks for it all.
  bool shows(const std::string& text) {
    for (int tries = 0; tries < 600; ++tries) {
      if (const size_t found = output_.find(text, seen_); found != std::string::npos) {
        seen_ = found + text.size();
        return true;
      }
      pollfd readable{.fd = master_.get(), .events = POLLIN};
      std::array<char, 16384> bytes{};
      if (poll(&readable, 1, 100) > 0) {
        output_.append(bytes.data(),
                       std::max<ssize_t>(read(master_.get(), bytes.data(), bytes.size()), 0));
      } else if (!echoes()) {
        type("\f");
      }
    }
    return false;
  }
  void type(std::string_view keys) const {
    EXPECT_GT(write(master_.get(), &keys.front(), keys.size()), 0);
  }
  void resize(winsize size) const {
    ioctl(master_.get(), TIOCSWINSZ, &size);
    kill(process_->pid(), SIGWINCH);  // it is not the controlling terminal
  }
  bool echoes() const {
    termios modes{};
    return tcgetattr(slave_.get(), &modes) == 0 && (modes.c_lflag & ECHO) != 0;
  }
  const std::string& output() const { return output_; }
  Process& process() { return *process_; }

 private:
  FileDescriptor master_;
  FileDescriptor slave_;
  std::optional<Process> process_;
  std::string output_;
  size_t seen_ = 0;
};

std::string build_phases(const TempDir& folder) {
  return compile(folder, source_path("tests/cli/top/programs/phases.c"),
                 {"gcc", "-O2", "-g", "-pthread"});
}

TEST(Top, OpensSavesAndQuitsWhileItsCommandKeepsOffTheTerminal) {
  NEEDS_PERF_EVENTS();
  NEEDS_TWO_CPUS();
  const TempDir folder;
  TopOnTerminal top(folder, {"--", build_phases(folder), folder / "switch"});
  const std::string log = folder / ("contend-top-" + std::to_string(top.process().pid()) + ".log");

  EXPECT_TRUE(top.shows("false sharing")) << top.output();
  top.type("\n");
  EXPECT_TRUE(top.shows("Fix:")) << top.output();
  top.resize({.ws_row = 5, .ws_col = 60});
  EXPECT_TRUE(top.shows("Too small")) << top.output();
  top.resize({.ws_row = 30, .ws_col = 100});
  top.type("ss");
  EXPECT_TRUE(top.shows("recording.contend.old")) << top.output();
  top.type("q");
  EXPECT_TRUE(top.shows(kLeaveScreen));
  EXPECT_TRUE(top.shows("is still running"));
  EXPECT_EQ(top.process().wait().status, 0);
  EXPECT_TRUE(top.echoes());

  const std::string written = read_text_file(log);
  EXPECT_EQ(kill(std::stoi(written.substr(4)), SIGKILL), 0) << "it was left running";
  EXPECT_THAT(written, HasSubstr("read -1"));
  EXPECT_THAT(top.output(), Not(HasSubstr("read -1")));
  const Finished report = run_contend({"report", folder / "recording.contend"});
  EXPECT_THAT(report.out, HasSubstr("FALSE SHARING"));
  EXPECT_THAT(report.out, HasSubstr("counter/"));
}

TEST(Top, GivesTheTerminalBackOnSignals) {
  NEEDS_PERF_EVENTS();
  const TempDir folder;
  const Process sleeper({"sleep", "120"});
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGALRM}) {
    TopOnTerminal top(folder, {"--no-locks", "-p", std::to_string(sleeper.pid())});
    ASSERT_TRUE(top.shows("INCONCLUSIVE")) << top.output();
    EXPECT_FALSE(top.echoes());
    kill(top.process().pid(), number);
    EXPECT_TRUE(top.shows(kLeaveScreen)) << number;
    EXPECT_EQ(top.process().wait().status,
              number == SIGUSR1 || number == SIGALRM ? 128 + number : 0);
    EXPECT_TRUE(top.echoes()) << number;
  }
}

TEST(Top, PrintsWhenTheTerminalHasNoDescription) {
  NEEDS_PERF_EVENTS();
  const TempDir folder;
  TopOnTerminal top(folder, {"--no-locks", "--", "sh", "-c", "exit 7"}, "no-such-terminal");
  EXPECT_TRUE(top.shows("TERM=no-such-terminal")) << top.output();
  EXPECT_TRUE(top.shows("INCONCLUSIVE"));
  EXPECT_EQ(top.process().wait().status, 7);
}

TEST(Top, EachIntervalHasOnlyItsOwnWaitsAndADeadlockStaysInView) {
  NEEDS_ROOT();
  const TempDir folder;
  const Process program({build_phases(folder), folder / "switch"});
  Process top({contend_binary(), "top", "--json", "--interval", "0.3", "-p",
               std::to_string(program.pid())});
  ASSERT_TRUE(top.await_output("first_lock"));
  folder.write("switch", "");
  ASSERT_TRUE(top.await_output(R"("deadlocked":true)"));
  ASSERT_TRUE(top.await_output(R"("number":12,)"));
  kill(top.pid(), SIGINT);
  const Finished finished = top.wait();
  EXPECT_EQ(finished.status, 0);

  const auto lines = split(finished.out, "\n");
  for (size_t index = 0; index < lines.size(); ++index)
    EXPECT_EQ(Json::parse(lines[index])["interval"]["number"], index + 1);
  const std::string last_whole(lines[lines.size() - 2]);
  EXPECT_THAT(last_whole, HasSubstr(R"("deadlocked":true)"));
  EXPECT_THAT(last_whole, HasSubstr(R"("counter")"));
  EXPECT_THAT(last_whole, Not(HasSubstr("first_lock")));
}

TEST(Top, PrintsEachIntervalWithoutPrivilegeOrTerminal) {
  NEEDS_ROOT();
  NEEDS_TWO_CPUS();
  const TempDir folder;
  const Process program({build_phases(folder), folder / "switch"}, {.user = kNobody});
  ASSERT_TRUE(program.await_output("pid"));
  Process top({contend_binary(), "top", "--interval", "0.5", "-p", std::to_string(program.pid())},
              {.user = kNobody});
  EXPECT_TRUE(top.await_output("false sharing"));
  kill(top.pid(), SIGTERM);
  const Finished finished = top.wait();
  EXPECT_THAT(finished.out, HasSubstr("Locks were not observed")) << finished.err;
  EXPECT_THAT(finished.out, Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace contend::test
