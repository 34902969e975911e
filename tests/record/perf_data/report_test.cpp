// contend report on perf.data files whose samples the test chose.
#include <gmock/gmock.h>

#include <filesystem>

#include "base/text.hpp"
#include "tests/collectors/perf_data/writer/busy_server.hpp"
#include "tests/record/perf_data/arena_program.hpp"
#include "tests/record/perf_data/real_perf.hpp"
#include "tests/record/perf_data/report_of.hpp"

namespace contend::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PerfDataReport : public testing::Test {
 protected:
  struct RepeatedAccess {
    int thread;
    std::string function;
    uint64_t address;
    uint64_t source;
    uint32_t latency_cycles = 0;
    int every = 1;  // rounds
  };

  nlohmann::json report_on(const std::vector<RepeatedAccess>& accesses) {
    PerfDataWriter writer(path);
    program.start(writer, 4);
    uint64_t time_ns = 0;
    for (int round = 0; round < 300; ++round) {
      for (const RepeatedAccess& repeated : accesses) {
        if (round % repeated.every != 0) continue;
        writer.sample({time_ns += 50'000, kWrittenPid + repeated.thread, repeated.thread,
                       program[repeated.function], repeated.address, repeated.source,
                       repeated.latency_cycles});
      }
    }
    writer.finish();
    return report_of(path);
  }

  nlohmann::json report_on_account() {
    return report_on({{0, "deposit", kHeap, kLocalHitm | kLocked, 100},
                      {2, "withdraw", kHeap + 8, kRemoteHitm | kLocked, 300}});
  }

  static constexpr uint64_t kHeap = ArenaProgram::kHeap;
  const TempDir folder;
  const std::string path = folder / "perf.data";
  const ArenaProgram program{folder};
  const uint64_t arena = program["arena"];
};

TEST_F(PerfDataReport, NamesHeapFieldsWithoutRegistersAndGivesEachItsFigures) {
  const auto line = report_on_account()["lines"].at(0);
  EXPECT_EQ(line["verdict"], "false-sharing");
  EXPECT_THAT(accesses_in(line),
              ElementsAre("write Account::deposits", "write Account::withdrawals"));
  EXPECT_EQ(line["local_hitm"], 300);
  EXPECT_EQ(line["remote_hitm_cycles"], 300 * 300);
  EXPECT_EQ(line["cpus"].dump() + line["nodes"].dump(), "[0,2][0,1]");
  EXPECT_EQ(line["accesses"][1]["remote_hitm"], 300);
  EXPECT_EQ(line["accesses"][1]["size"], 8);

  const std::string text = run_contend({"report", path}).out;
  EXPECT_THAT(text, HasSubstr("300 local at 100 cycles, 300 remote at 300 cycles"));
  EXPECT_THAT(text, HasSubstr("0,2, on NUMA nodes 0-1"));
  EXPECT_THAT(text, testing::Not(HasSubstr("CPU time")));
  for (const std::string_view row : split(text, "\n")) EXPECT_LE(row.size(), 100U) << row;
}

TEST_F(PerfDataReport, FewSlowTransfersRankAboveManyFastOnes) {
  const auto report = report_on({{0, "locked8", arena, kLocalHitm, 50},
                                 {1, "locked8", arena + 8, kLocalHitm, 50},
                                 {0, "deposit", kHeap, kRemoteHitm, 900, 4},
                                 {2, "deposit", kHeap, kRemoteHitm, 900, 4}});
  ASSERT_EQ(report["lines"].size(), 2U);
  EXPECT_EQ(report["lines"][0]["verdict"], "true-sharing");
  EXPECT_EQ(report["hitm_lines"][0]["address"], "0x7f0000000000");
  EXPECT_EQ(report["hitm_lines"][1]["finding"], 1);
}

TEST_F(PerfDataReport, AWriterThatIsSampledOnceIsEnoughBesideHitm) {
  const auto report =
      report_on({{0, "load8", arena, kLocalHitm, 90}, {1, "store8", arena + 8, kStoreHit, 0, 300}});
  EXPECT_THAT(accesses_in(report["lines"].at(0)), ElementsAre("read arena[0]", "write arena[1]"));
}

TEST_F(PerfDataReport, StoresThatMissShowSharingThatNoLoadCan) {
  const auto stores = [&](uint64_t source) {
    return report_on({{0, "store8", arena, source},
                      {1, "store8", arena + 8, source},
                      {0, "load8", kHeap, kFromL2, 30}});
  };
  EXPECT_EQ(stores(kStoreMiss)["lines"].at(0)["verdict"], "false-sharing");
  const auto hits = stores(kStoreHit);
  EXPECT_EQ(hits["lines"].size(), 0U);
  EXPECT_EQ(hits["quality"]["conclusive"], true);
}

TEST_F(PerfDataReport, HitmWithOnlyOneThreadInSightIsListedAndIsNotClean) {
  const auto report = report_on({{0, "load8", arena + 16, kRemoteHitm, 300}});
  EXPECT_EQ(report["lines"].size(), 0U);
  EXPECT_EQ(report["quality"]["conclusive"], false);
  EXPECT_EQ(report["hitm_lines"].at(0)["name"], "arena[2]");
}

TEST_F(PerfDataReport, AVerdictFromLoadsAloneSaysSo) {
  const auto report =
      report_on({{0, "load8", arena, kLocalHitm, 90}, {1, "load8", arena + 8, kLocalHitm, 90}});
  EXPECT_EQ(report["lines"].at(0)["verdict"], "false-sharing");
  EXPECT_THAT(report["quality"]["warnings"].dump(), HasSubstr("No write"));
}

TEST_F(PerfDataReport, AnInstructionSampledAsBothLoadAndStoreWritesEvenWithoutItsCode) {
  std::filesystem::remove(program.path());
  const auto report = report_on({{0, "load8", arena, kLocalHitm, 90},
                                 {0, "load8", arena, kStoreHit},
                                 {1, "load8", arena, kLocalHitm, 90},
                                 {1, "load8", arena, kStoreHit}});
  EXPECT_EQ(report["lines"].at(0)["verdict"], "true-sharing");
  EXPECT_THAT(accesses_in(report["lines"][0]), ElementsAre("write ?"));
}

TEST_F(PerfDataReport, FindsTheProgramUnderSymfsAndIgnoresAnotherBuildAtItsPath) {
  report_on_account();
  const std::filesystem::path moved = folder / "root" + program.path();
  std::filesystem::create_directories(moved.parent_path());
  std::filesystem::rename(program.path(), moved);
  std::filesystem::copy("/bin/true", program.path());
  const auto without = report_of(path);
  EXPECT_THAT(accesses_in(without["lines"].at(0)), ElementsAre("write ?"));
  EXPECT_THAT(without["quality"]["warnings"].dump(), HasSubstr("--symfs"));
  EXPECT_THAT(accesses_in(report_of(path, {"--symfs", folder / "root"})["lines"].at(0)),
              testing::Contains("write Account::deposits"));
  EXPECT_THAT(run_contend({"report", path, "--symfs", folder / "typo"}).err,
              HasSubstr("not a folder"));
}

TEST_F(PerfDataReport, PairsOfLinesAddUpTheirFigures) {
  report_on({{0, "locked8", arena, kLocalHitm, 50}, {1, "locked8", arena + 64, kLocalHitm, 50}});
  EXPECT_EQ(report_of(path, {"--line-size", "128"})["lines"].at(0)["local_hitm"], 600);
}

TEST_F(PerfDataReport, AFileWithoutAddressesIsInconclusiveAndATruncatedOneAnError) {
  const auto quality = report_on({{0, "load8", 0, kNoAccess}})["quality"];
  EXPECT_EQ(quality["conclusive"], false);
  EXPECT_EQ(quality["samples"], 300);
  EXPECT_TRUE(quality["local_hitm"].is_null());
  EXPECT_THAT(quality["reason"].get<std::string>(), HasSubstr("perf record -e cpu-clock:u"));

  std::filesystem::resize_file(path, 5000);
  const Finished refused = run_contend({"report", path});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("truncated"));
}

TEST_F(PerfDataReport, PerfC2cAgreesOnHundredsOfLinesAndOnZen2AndPeerWords) {
  NEEDS_PERF_TOOL();
  write_busy_server(path, 20'000, 500);
  expect_perf_c2c_agrees(folder);
  report_on(
      {{0, "load8", arena, kLocalHitm | PERF_MEM_S(LVL, REM_CCE1), 90},
       {1, "load8", arena, kFromL2 | PERF_MEM_S(SNOOPX, PEER), 40},
       {2, "load8", arena, kLoadHits | PERF_MEM_S(LVL, REM_CCE2) | PERF_MEM_S(SNOOPX, PEER), 40},
       {3, "load8", 0, kLocalHitm, 40}});
  expect_perf_c2c_agrees(folder);
}

TEST(PerfRecordWithRegisters, GivesTheVerdictWithBothNames) {
  NEEDS_PERF_EVENTS();
  NEEDS_PERF_TOOL();
  NEEDS_TWO_CPUS();
  const TempDir folder;
  const std::string record =
      kPerfRecord + "--sample-cpu --user-regs " + compile_neighbours(folder) + " 30000000";
  // A busy machine can keep the threads apart, and the report must then say so.
  nlohmann::json report;
  for (int tries = 0; tries < 5; ++tries) {
    ASSERT_EQ(shell_in(folder, record).status, 0);
    report = report_of(folder / "perf.data");
    if (report["quality"]["conclusive"]) break;
  }
  EXPECT_EQ(report["quality"]["method"], "timer");
  EXPECT_EQ(report["lines"].at(0)["verdict"], "false-sharing");
  EXPECT_THAT(accesses_in(report["lines"][0]), ElementsAre("write replies", "write requests"));
}

TEST(PerfRecordWithRegisters, OnOneCpuIsInconclusive) {
  NEEDS_PERF_EVENTS();
  NEEDS_PERF_TOOL();
  const TempDir folder;
  const std::string pinned =
      "taskset -c " + std::to_string(sched_getcpu()) + " " + compile_neighbours(folder);
  ASSERT_EQ(
      shell_in(folder, kPerfRecord + "--sample-cpu --user-regs " + pinned + " 20000000").status, 0);
  const auto report = report_of(folder / "perf.data");
  EXPECT_EQ(report["lines"].size(), 0U);
  EXPECT_THAT(report["quality"]["reason"].dump(), HasSubstr("seldom ran at the same time"));
}

}  // namespace
}  // namespace contend::test
