// Recordings of several programs.
#include <gmock/gmock.h>

#include "analysis/diff/diff.hpp"
#include "analysis/gain/critical_path.hpp"
#include "tests/analysis/made_up.hpp"

namespace contend::test {
namespace {

const Owner kAlpha{{"alpha", 1}, 10};
const Owner kAlphasWorker{{"alpha", 1}, 11};
const Owner kBeta{{"beta", 2}, 20};

TEST(Programs, LinesOfOneFieldAreOneFindingOnlyWithinAProgramOrSharedMemory) {
  MadeUp run;
  const auto add = [&](uint64_t samples, const Processes& processes) {
    LineEvidence& line = run.stats_line(samples).recording.lines.back();
    line.processes = processes;
    line.shared_mapping = processes.size() > 1;
  };
  add(200, {kAlpha});
  add(200, {kAlphasWorker});
  add(300, {kBeta});
  add(100, {kAlpha, kBeta});
  const std::vector<LineFinding> lines = run.report().lines;
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(lines[0].processes, (Processes{kAlpha, kAlphasWorker}));
  EXPECT_EQ(lines[1].processes, Processes{kBeta});
  EXPECT_EQ(lines[2].processes, (Processes{kAlpha, kBeta}));
}

// The first of them has a contended lock.
ComparedRun run_of(const Owner& first, const Owner& second) {
  MadeUp run;
  run.lock("guard", 500, 500'000'000).recording.locks.waits[0].processes = {first};
  run.recording.threads[0].program = first.program;
  run.recording.threads[1].program = second.program;
  return {run.recording, run.report()};
}

TEST(Programs, ADiffKeepsThemApartButFollowsOneThatWasRenamed) {
  const Diff swapped = make_diff(run_of(kAlpha, kBeta), run_of(kBeta, kAlpha), 0.005);
  EXPECT_EQ(swapped.count(ChangeKind::New), 1);
  EXPECT_EQ(swapped.count(ChangeKind::Fixed), 1);
  const Diff renamed = make_diff(run_of(kAlpha, kBeta), run_of({{"gamma", 3}, 30}, kBeta), 0.005);
  EXPECT_EQ(renamed.count(ChangeKind::Unchanged), 1);
}

// Alpha has two threads on one CPU for a second, and beta has other CPUs to itself.
Recording alpha_on_one_cpu(int threads_of_beta) {
  constexpr uint64_t kSecond = 1'000'000'000;
  Recording recording = MadeUp(500).recording;
  recording.method.per_cpu = true;
  recording.duration_ns = kSecond;
  for (ThreadSummary& thread : recording.threads) {
    thread.last_ns = kSecond;
    thread.program = kAlpha.program;
  }
  for (int tid = 20; tid < 20 + threads_of_beta; ++tid)
    recording.threads.push_back({20, tid, "", 1000, 0, kSecond, kSecond, kSecond, kBeta.program});
  const uint64_t cpus = 1 + threads_of_beta;
  recording.counts.samples = cpus * 1000;
  recording.scheduling = {cpus * kSecond, cpus * kSecond, kSecond};
  return recording;
}

TEST(Programs, ANeighbourDoesNotHideThatThreadsTookTurns) {
  const auto names_alpha = testing::HasSubstr("threads of alpha seldom ran at the same time");
  Recording recording = alpha_on_one_cpu(1);
  EXPECT_THAT(make_report(recording).quality.reason, names_alpha);
  recording.scheduling.preempted_ns = 0;
  EXPECT_TRUE(make_report(recording).quality.conclusive);
  const Quality among_many = make_report(alpha_on_one_cpu(8)).quality;
  EXPECT_TRUE(among_many.conclusive);
  EXPECT_THAT(among_many.warnings, testing::ElementsAre(names_alpha));
}

TEST(Programs, NeighboursDoNotDiluteAGain) {
  const std::map<int, ThreadSaving> savings = {{1, {250, true}}, {2, {250, true}}};
  Recording recording = alpha_on_one_cpu(8);
  recording.scheduling = {};
  const double among_many = whole_program_speed_up(recording, savings);
  recording.threads.resize(2);
  EXPECT_GT(among_many, 1.2);
  EXPECT_EQ(among_many, whole_program_speed_up(recording, savings));
}

}  // namespace
}  // namespace contend::test
