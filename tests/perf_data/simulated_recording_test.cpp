// From a simulated kernel, through a perf.data file, to a report whose answer is known.
#include "tests/perf_data/simulated_recording.hpp"

#include <gmock/gmock.h>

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

}  // namespace
}  // namespace contend::test
