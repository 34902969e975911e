// From a simulated kernel, through a perf.data file, to a report whose answer is known.
#include "tests/record/perf_data/simulated_recording.hpp"

#include <gmock/gmock.h>

#include "tests/record/perf_data/real_perf.hpp"
#include "tests/record/perf_data/report_of.hpp"

namespace contend::test {
namespace {

TEST(SimulatedSamples, ShowTheTransfersThatTheSimulatorCounted) {
  const TempDir folder;
  const auto recording = write_simulated_recording(folder / "perf.data", ArenaProgram(folder),
                                                   "false-sharing/packed", 4);
  EXPECT_GT(recording.transfers, 1000U);
  // The samples follow the order of retirement, which is not always that of the line's travels.
  EXPECT_NEAR(recording.transfers, recording.statistics.ownership_transfers,
              0.02 * recording.transfers);
}

struct KnownAnswer {
  const char* point;
  int threads;
  const char* verdict;  // null for none
  bool ibs = false;
};

void PrintTo(const KnownAnswer& answer, std::ostream* out) {
  *out << answer.point << (answer.ibs ? "/ibs" : "/pebs");
}

class SimulatedKernel : public testing::TestWithParam<KnownAnswer> {};

TEST_P(SimulatedKernel, GetsItsVerdictAndPerfC2cAgreesLineByLine) {
  const TempDir folder;
  const KnownAnswer& answer = GetParam();
  const auto written = write_simulated_recording(
      folder / "perf.data", ArenaProgram(folder), answer.point, answer.threads,
      answer.ibs ? amd_machine("25,17") : WrittenMachine{});
  const auto report = report_of(folder / "perf.data");
  EXPECT_EQ(report["quality"]["method"], answer.ibs ? "ibs" : "pebs");
  EXPECT_EQ(report["quality"]["conclusive"], true) << report["quality"]["reason"];
  EXPECT_EQ(report["quality"]["samples"], written.samples);
  EXPECT_EQ(report["quality"]["local_hitm"], written.local_hitm);
  EXPECT_EQ(report["quality"]["remote_hitm"], written.remote_hitm);
  ASSERT_EQ(report["lines"].size(), answer.verdict != nullptr ? 1U : 0U) << report["lines"];
  for (const auto& line : report["lines"]) {
    EXPECT_EQ(line["verdict"], answer.verdict);
    EXPECT_THAT(accesses_in(line), testing::Each(testing::HasSubstr(" arena[")));
    EXPECT_EQ(line["cpus"].size(), size_t(answer.threads));
    EXPECT_EQ(line["nodes"].size(), answer.threads > 2 ? 2U : 1U);
  }
  NEEDS_PERF_TOOL();
  expect_perf_c2c_agrees(folder);
}

INSTANTIATE_TEST_SUITE_P(Report, SimulatedKernel,
                         testing::Values(KnownAnswer{"false-sharing/packed", 4, "false-sharing"},
                                         KnownAnswer{"false-sharing/packed", 4, "false-sharing",
                                                     true},
                                         KnownAnswer{"false-sharing/padded", 4, nullptr},
                                         KnownAnswer{"counter/shared", 4, "true-sharing"},
                                         KnownAnswer{"read-mostly/beside", 2, "false-sharing"},
                                         KnownAnswer{"read-mostly/apart", 2, nullptr},
                                         KnownAnswer{"immutable/read-only", 4, nullptr}));

TEST(SimulatedZen3, IsNeverCleanAndStillShowsWhatOverlapCan) {
  const TempDir folder;
  const ArenaProgram program(folder);
  for (const std::string variant : {"packed", "padded"}) {
    write_simulated_recording(folder / "perf.data", program, "false-sharing/" + variant, 2,
                              amd_machine("25,1"));
    const auto report = report_of(folder / "perf.data");
    EXPECT_EQ(report["quality"]["conclusive"], false);
    EXPECT_TRUE(report["quality"]["local_hitm"].is_null());
    EXPECT_EQ(report["lines"].size(), variant == "packed" ? 1U : 0U);
    EXPECT_THAT(run_contend({"report", folder / "perf.data"}).out,
                testing::Not(testing::HasSubstr("No sharing")));
  }
}

}  // namespace
}  // namespace contend::test
