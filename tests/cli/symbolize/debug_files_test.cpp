// How `contend symbolize` finds, refuses and downloads debug files, on a made-up recording.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

#include <filesystem>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
#include "record/store/recording_file.hpp"
#include "record/symbolize/naming_evidence.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kBuildId = "0123456789abcdef0123456789abcdef01234567";

class DebugFiles : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(debug_ / "deep/down");
    const Frame native{.function = "server+0x500000",
                       .module = "server",
                       .offset = 0x500000,
                       .stripped_file = KeptFileId(1)};
    recording_.stacks.push_back({native, java_});
    recording_.kernel.stacks.push_back({kernel_, native});
    recording_.fences.push_back({.instruction = "mfence", .samples = 1});
    recording_.warnings = {"It is stripped.", "Something else."};
    recording_.naming = std::make_shared<NamingEvidence>();
    recording_.naming->code.files.push_back(
        {work_ / "gone/server", kBuildId, NameSource::Exports, "It is stripped."});
    write_file(path_, recording_bytes(recording_));
  }

  // The function `serve` is at the recorded address.
  void build(const std::string& output, const std::string& build_id, const char* debug = "-g") {
    const std::string source =
        work_.write("server.c",
                    "struct totals { long first, second, third; } all_the_totals;\n"
                    "void serve(void) { all_the_totals.second++; }\n");
    ASSERT_EQ(run({"gcc", debug, "-nostdlib", "-static", "-Wl,-e,serve,-Ttext=0x500000",
                   "-Wl,--build-id=0x" + build_id, source, "-o", output})
                  .status,
              0);
    ASSERT_EQ(run({"objcopy", "--only-keep-debug", output}).status, 0);
  }

  Finished symbolize(Words arguments, const std::string& servers = "") {
    arguments.insert(arguments.begin(), {"symbolize", path_});
    const TempDir cache;  // it would remember a miss
    Finished finished =
        run_contend(arguments, {.environment = {"DEBUGINFOD_URLS=" + servers, "no_proxy=*",
                                                "DEBUGINFOD_CACHE_PATH=" + cache.path()}});
    finished.err = fmt::format("{}", fmt::join(split(finished.err), " "));  // notes are wrapped
    return finished;
  }
  Finished symbolize() { return symbolize({"--debug-dir", debug_.path()}); }

  Frame frame() const { return load_recording(path_).stacks.at(0).at(0); }
  void expect_unchanged() const {
    EXPECT_TRUE(read_text_file(path_) == recording_bytes(recording_));
  }

  const Frame java_{.function = "Shop.sell", .file = "Shop.java", .line = 7, .module = "[jit]"};
  const Frame kernel_{.function = "fput", .module = "[kernel]", .offset = 0x500000};
  TempDir work_;
  TempDir debug_;
  std::string path_ = work_ / "run.contend";
  Recording recording_;
};

TEST_F(DebugFiles, AreFoundAtAnyDepthAndNothingElseChanges) {
  build(debug_ / "deep/down/whatever", kBuildId);
  const std::string add_table =
      "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('CREATE TABLE notes AS SELECT "
      "42')";
  ASSERT_EQ(run({"python3", "-c", add_table, path_}).status, 0);
  const std::string before = read_text_file(path_);
  const std::string output = work_ / "named.contend";
  const Finished done = symbolize({"--debug-dir", debug_.path(), "-o", output});
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_TRUE(read_text_file(path_) == before);

  const Recording named = load_recording(output);
  const Frame& serve = named.stacks.at(0).at(0);
  EXPECT_EQ(serve.function, "serve");
  EXPECT_EQ(serve.line, 2);
  EXPECT_THAT(named.stacks.at(0), ElementsAre(serve, java_));
  EXPECT_THAT(named.kernel.stacks.at(0), ElementsAre(kernel_, serve));
  EXPECT_THAT(named.warnings, ElementsAre("Something else."));
  EXPECT_THAT(read_text_file(output), HasSubstr("CREATE TABLE notes"));
}

TEST_F(DebugFiles, OneOfAnotherBuildIsRefusedAndTheRightOneIsAskedFor) {
  build(debug_ / "server.debug", "ffff" + kBuildId.substr(4));
  const Finished refused = symbolize();
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("server.debug is refused: it is of another build"));
  EXPECT_THAT(refused.err, HasSubstr("debuginfod-find debuginfo " + kBuildId));
  EXPECT_THAT(refused.err, Not(HasSubstr("asking")));
  expect_unchanged();
}

TEST_F(DebugFiles, SymbolsComeFirstAndDwarfCanFollow) {
  build(debug_ / "server", kBuildId, "-g0");
  ASSERT_EQ(symbolize().status, 0);
  EXPECT_EQ(frame().function, "serve");
  EXPECT_EQ(frame().line, 0);
  build(debug_ / "deep/server", kBuildId);
  ASSERT_EQ(symbolize().status, 0);
  EXPECT_EQ(frame().line, 2);
  EXPECT_THAT(symbolize().err, HasSubstr("lacks debug information"));
}

TEST_F(DebugFiles, ThePartThatDwzMovedIsFoundByItsOwnBuildId) {
  build(debug_ / "server.debug", kBuildId);
  build(work_ / "twin.debug", "ffff" + kBuildId.substr(4));
  ASSERT_EQ(run({"dwz", "-m", work_ / "common", "-M", "/nowhere/common.debug",
                 debug_ / "server.debug", work_ / "twin.debug"})
                .status,
            0);
  EXPECT_THAT(symbolize().err, HasSubstr("a part of its DWARF in /nowhere/common.debug"));
  expect_unchanged();
  std::filesystem::copy(work_ / "common", debug_ / "deep/shared");
  ASSERT_EQ(symbolize().status, 0);
  EXPECT_EQ(frame().function, "serve");
  EXPECT_THAT(frame().file, testing::EndsWith("/server.c"));
}

TEST_F(DebugFiles, BadInputIsRefusedWithItsCause) {
  EXPECT_THAT(symbolize({"--debug-dir", work_ / "absent"}).err, HasSubstr("No such file"));
  expect_unchanged();

  FunctionOutline function{.start = 1, .end = 2, .steps = {{{.address = 1, .length = 1}}}};
  function.steps[0].instruction.left.formula.base = 99;
  recording_.naming->code.files.back().functions = {function};
  write_file(path_, recording_bytes(recording_));
  EXPECT_THAT(symbolize().err, HasSubstr("damaged (an outline is impossible)"));

  write_file(path_, read_text_file(source_path("tests/record/store/format-1.contend")));
  const Finished old = symbolize();
  EXPECT_EQ(old.status, 1);
  EXPECT_THAT(old.err, HasSubstr("format 1, which keeps no build ids"));
}

TEST_F(DebugFiles, AServerThatNeverAnswersIsGivenUp) {
  const FileDescriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  auto* any = reinterpret_cast<sockaddr*>(&address);
  ASSERT_EQ(bind(listener.get(), any, size), 0);
  ASSERT_EQ(listen(listener.get(), 4), 0);
  ASSERT_EQ(getsockname(listener.get(), any, &size), 0);
  const Finished late =
      symbolize({"--timeout", "0.2"}, fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port)));
  EXPECT_EQ(late.status, 1);
  EXPECT_THAT(late.err, HasSubstr("Allow more with --timeout"));
  expect_unchanged();
}

TEST_F(DebugFiles, AreDownloadedFromDebuginfod) {
  NEEDS_ROOT();
  build(debug_ / "server.debug", kBuildId);
  Finished done{.status = -1};
  // The server listens on every interface, so it gets a network that has only loopback.
  std::jthread([&] {
    ASSERT_EQ(unshare(CLONE_NEWNET), 0);
    ifreq loopback{.ifr_ifrn = {"lo"}};
    loopback.ifr_flags = IFF_UP;
    const FileDescriptor control(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    ASSERT_EQ(ioctl(control.get(), SIOCSIFFLAGS, &loopback), 0);
    const Process server({"debuginfod", "-p", "8002", "-d", ":memory:", "-F", debug_.path()},
                         {.environment = {"DEBUGINFOD_URLS="}});
    // It answers before it has read its folder.
    for (int tries = 0; tries < 300 && done.status != 0; ++tries) {
      usleep(100'000);
      done = symbolize({"--timeout", "10"}, "http://127.0.0.1:8002");
    }
  }).join();
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.err, HasSubstr("asking debuginfod for"));
  EXPECT_EQ(frame().function, "serve");
}

}  // namespace
}  // namespace contend::test
