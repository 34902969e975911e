// Locks in contend record and contend report, end to end. tests/cases has the naming.
#include <bpf/bpf.h>
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "render/terminal.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Leaves out the brief contention that any two threads can have.
Words kinds_of_long_locks(const nlohmann::json& report) {
  Words kinds;
  for (const auto& lock : report.at("locks")) {
    if (lock.at("wait_ns") > 20e6) kinds.push_back(lock.at("kind"));
  }
  return kinds;
}

class Locks : public ::testing::Test {
 protected:
  void SetUp() override { NEEDS_ROOT(); }

  std::string built(const std::string& source, Words flags = {"-g"}) const {
    flags.insert(flags.begin(), {source.ends_with(".c") ? "gcc" : "g++", "-O2", "-pthread"});
    if (source.ends_with(".cpp")) flags.emplace_back("-std=c++20");
    return compile(folder_, source_path("tests/" + source), flags);
  }
  nlohmann::json recorded(Words target, const RunOptions& options = {}) {
    target.insert(target.begin(), {"record", "-o", path_});
    last_ = run_contend(target, options);
    EXPECT_EQ(last_.status, 0) << last_.err;
    for (const auto line : split(last_.err, "\n")) EXPECT_LE(display_width(line), 100) << line;
    return nlohmann::json::parse(run_contend({"report", "--json", path_}).out);
  }
  void expect_the_deadlock(const nlohmann::json& report) const {
    const auto& open = report.at("open_waits");
    for (const int thread : {0, 1}) {
      EXPECT_EQ(open.at(thread).at("deadlocked"), true);
      EXPECT_EQ(open.at(thread).at("name"), "Account::lock");
      EXPECT_EQ(open.at(thread).at("owner_tid"), open.at(1 - thread).at("tid"));
      EXPECT_THAT(open.at(thread).at("stack").dump(), HasSubstr("transfer"));
    }
    EXPECT_THAT(last_.err, HasSubstr("DEADLOCK"));
  }

  TempDir folder_;
  std::string path_ = folder_ / "run.contend";
  Finished last_;
};

TEST_F(Locks, TotalsEqualTheProgramsOwnCount) {
  const auto report = recorded({"--", built("cli/locks/programs/counted_calls.c")});
  const auto& futex = report.at("futex");
  EXPECT_EQ(futex.at("calls"), std::stoi(last_.out));
  uint64_t results = 0;
  for (const char* key : {"waits", "never_slept", "wakes", "empty_wakes"})
    results += futex.at(key).get<uint64_t>();
  EXPECT_EQ(results, futex.at("calls"));
  EXPECT_EQ(futex.at("unattributed_wait_ns"), 0);
  EXPECT_LT(futex.at("stacks"), futex.at("waits"));
  EXPECT_THAT(last_.err, HasSubstr("dropped"));
}

TEST_F(Locks, TracingOnlySleepsNamesTheHolderAndLeavesOtherCallsUnknown) {
  const auto report = recorded({"--futex", "sleeps", "--", built("cases/queue_behind_holder.c")});
  const auto& lock = report.at("locks").at(0);
  EXPECT_EQ(lock.at("name"), "buckets[].lock");
  EXPECT_THAT(lock.at("waiters").at(0).dump(), HasSubstr("insert"));
  EXPECT_THAT(lock.at("holders").at(0).dump(), HasSubstr("compact"));
  EXPECT_TRUE(lock.at("never_slept").is_null());
  EXPECT_TRUE(report.at("futex").at("calls").is_null());
  EXPECT_THAT(last_.err, HasSubstr("Only sleeps were traced"));
}

TEST_F(Locks, AttachingShowsADeadlockThatIsAlreadyThere) {
  const Process target({built("cases/deadlock.c"), "60000"});
  ASSERT_TRUE(target.await_output("stuck"));
  expect_the_deadlock(recorded({"-p", std::to_string(target.pid()), "--duration", "0.15"}));
}

TEST_F(Locks, ATargetInAnotherPidNamespaceShowsTheDeadlockThatItDiedIn) {
  expect_the_deadlock(recorded({"--", "unshare", "--pid", "--fork", built("cases/deadlock.c")}));
}

TEST_F(Locks, AStrippedStaticProgramIsJudgedByItsProtocol) {
  auto report = recorded({"--", built("cases/rwlock_writer.cpp", {"-static", "-s"})});
  EXPECT_EQ(report.at("locks").at(0).at("kind"), "rwlock");
  EXPECT_EQ(report.at("locks").at(0).at("instances"), 1);
  report = recorded({"--", built("cases/idle_waits.cpp", {"-static", "-s"})});
  EXPECT_THAT(kinds_of_long_locks(report), IsEmpty());
  EXPECT_GT(report.at("idle").at(0).at("wait_ns"), 100e6);
}

TEST_F(Locks, AStrippedStaticProgramOfAnotherLibraryHasJustItsOneLock) {
  for (const auto& [build, kind] :
       {std::pair("musl-gcc -O2 -static -s -DRWLOCK musl_waits.c", "rwlock"),
        {"gcc -O2 -static -s musl_waits.c", "mutex"},
        {"rustc -O -C strip=symbols -C target-feature=+crt-static rust_locks.rs", "lock"},
        {"g++ -std=c++20 -O1 -static -s abseil_waits.cpp -Wl,--start-group "
         "$(pkg-config --static --libs absl_synchronization) -Wl,--end-group",
         "mutex"}}) {
    SCOPED_TRACE(build);
    const Finished compiler =
        run({"sh", "-c", std::string(build) + " -o \"$0\"", folder_ / "program"},
            {.folder = source_path("tests/cases")});
    ASSERT_EQ(compiler.status, 0) << compiler.err;
    for (const char* traced : {"calls", "sleeps"}) {
      const auto report = recorded({"--futex", traced, "--", folder_ / "program"});
      EXPECT_THAT(kinds_of_long_locks(report), ElementsAre(kind)) << traced;
      EXPECT_GT(report.at("idle").at(0).at("wait_ns"), 100e6) << traced;
    }
  }
}

TEST_F(Locks, BusyPythonThreadsWaitForTheGilAndIdleOnesDoNot) {
  const std::string script = source_path("tests/cli/locks/programs/python_threads.py");
  auto report = recorded({"--", "/usr/bin/python3", script});
  ASSERT_THAT(kinds_of_long_locks(report), ElementsAre("lock"));
  EXPECT_EQ(report.at("locks").at(0).at("name"), "Python's GIL");
  report = recorded({"--", "/usr/bin/python3", script, "idle"});
  const uint64_t idle_ns = report.at("idle").at(0).at("wait_ns");
  for (const auto& lock : report.at("locks")) EXPECT_LT(lock.at("wait_ns"), idle_ns / 2);
}

TEST_F(Locks, WithoutPrivilegeTheReportSaysHowToGetThem) {
  const auto report = recorded({"--", "true"}, {.user = kNobody});
  EXPECT_EQ(report.at("quality").at("locks_observed"), false);
  EXPECT_TRUE(report.at("futex").is_null());
  EXPECT_THAT(last_.err, ContainsRegex("Locks were not observed.*sudo"));
}

TEST_F(Locks, ExportsHoldTheReportsWaiting) {
  const auto report = recorded({"--", built("cases/queue_behind_holder.c")});
  uint64_t waited_ns = 0;
  for (const auto& lock : report.at("locks")) waited_ns += lock.at("wait_ns").get<uint64_t>();

  const std::string folded = run_contend({"report", "--folded", "-", path_}).out;
  uint64_t folded_ns = 0;
  for (const auto line : split(folded, "\n")) {
    if (line.starts_with("[lock waits];"))
      folded_ns += *parse_integer<uint64_t>(split(line).back());
  }
  EXPECT_EQ(folded_ns, waited_ns);
  EXPECT_THAT(folded, ContainsRegex("keep_inserting;insert;.*\\[buckets\\[\\].lock\\] [0-9]+"));
  EXPECT_THAT(run_contend({"report", "--folded", "-", "--holders", path_}).out,
              HasSubstr("main;compact;"));
  EXPECT_EQ(run_contend({"report", "--folded", path_, path_}).status, 2);

  ASSERT_EQ(run_contend({"report", "--pprof", folder_ / "out.pb.gz", path_}).status, 0);
  const Finished top = run({"go", "tool", "pprof", "-top", "-cum", "-unit=ns",
                            "-sample_index=lock_wait", folder_ / "out.pb.gz"});
  EXPECT_EQ(top.err, "");
  EXPECT_THAT(top.out, HasSubstr("of " + std::to_string(waited_ns) + "ns total"));
  EXPECT_THAT(top.out, HasSubstr("keep_inserting"));
}

TEST_F(Locks, ExportsHoldTheTimeOnContendedLines) {
  NEEDS_TWO_CPUS();
  const auto report = recorded({"--", built("cli/record/programs/counters.c"), "400"});
  const std::string folded = run_contend({"report", "--folded", "-", path_}).out;
  ASSERT_FALSE(report.at("lines").empty());
  EXPECT_THAT(folded,
              ContainsRegex("\\[contended lines\\];.*\\[false-sharing pair.left\\] [0-9]{7,}"));
}

std::vector<uint32_t> programs_held_by(int pid) {
  std::vector<uint32_t> ids;
  for (const auto& file :
       std::filesystem::directory_iterator("/proc/" + std::to_string(pid) + "/fdinfo")) {
    const std::string info = read_system_file(file.path()).value_or("");
    const auto words = split(info);
    const auto key = std::ranges::find(words, "prog_id:");
    if (key != words.end()) ids.push_back(*parse_integer<uint32_t>(key[1]));
  }
  return ids;
}

TEST_F(Locks, AfterKillNineTheTargetRunsOnAndNoProgramStaysLoaded) {
  const std::string script = "echo started; until [ -e go ]; do sleep 0.02; done; echo finished";
  Process recorder({contend_binary(), "record", "--", "sh", "-c", script},
                   {.folder = folder_.path()});
  ASSERT_TRUE(recorder.await_output("started"));
  std::vector<uint32_t> loaded = programs_held_by(recorder.pid());
  EXPECT_FALSE(loaded.empty());
  kill(recorder.pid(), SIGKILL);
  for (int tries = 0; tries < 1000 && !loaded.empty(); ++tries, usleep(10'000)) {
    std::erase_if(loaded, [](uint32_t id) { return !FileDescriptor(bpf_prog_get_fd_by_id(id)); });
  }
  EXPECT_THAT(loaded, IsEmpty());
  folder_.write("go", "");
  EXPECT_TRUE(recorder.await_output("finished"));
}

}  // namespace
}  // namespace contend::test
