// The tables of a recording stay bounded while processes come and go, and keep what matters.
#include <gtest/gtest.h>

#include "record/lines/line_tracker.hpp"
#include "record/samples/fence_tally.hpp"
#include "record/samples/pace_tracker.hpp"
#include "record/target/stack_tops.hpp"
#include "record/target/thread_table.hpp"

namespace contend {
namespace {

TEST(LevelMemory, TheEndedThreadsThatRanMostAreKept) {
  ThreadTable table(1'000'000);
  const auto apply = [&](int tid, const auto& what) { table.apply({0, tid, tid, what}, 1); };
  apply(1, Sample{.in_kernel = true});
  apply(2, Sample{});
  for (int tid = 2; tid < 2 * int(ThreadTable::kMostEndedThreads); ++tid) {
    apply(tid, Sample{});
    apply(tid, Exited{});
    apply(tid, Sample{.in_kernel = true});  // on its way out
  }
  table.start_epoch();
  const std::vector<ThreadSummary> kept = table.finish(2);
  ASSERT_EQ(kept.size(), ThreadTable::kMostEndedThreads + 1);
  EXPECT_EQ(kept[0].tid, 1);
  EXPECT_EQ(kept[1].samples, 2);
}

TEST(LevelMemory, ALateThreadIsPacedAfterManyHaveGone) {
  Symbolizer symbolizer({.live = false});
  CodeCache code(symbolizer, nullptr);
  PaceTracker paces(symbolizer, code, 1'000'000);
  const ProcessImage image;
  constexpr int kLast = 10'000;
  for (int tid = 1; tid <= kLast; ++tid)
    paces.add_sample({uint64_t(tid) * 1'000'000, 1, tid}, {.cpu = tid % 2}, image);
  EXPECT_EQ(paces.pace_of(kLast, image, std::array<uint64_t, 1>{1}).parallel_share, 1);
}

TEST(LevelMemory, OneFenceInManyProcessesBecomesOneWithAllItsSamples) {
  SiteTable sites;
  FenceTally fences;
  const ThreadState state;
  for (int pid = 1; pid <= int(kFencesKeptApart); ++pid) {
    const uint64_t start = uint64_t(pid) << 20;
    const auto image = std::make_shared<ProcessImage>(
        ProcessImage{pid, {{.start = start, .end = start + 0x1000, .inode = 7, .path = "/job"}}});
    for (const uint64_t offset : {1, 2}) {
      const SiteId site = sites.intern({image, state}, start + offset);
      fences[{site, site}].samples = offset;
    }
  }
  fold_fences(fences, sites);
  ASSERT_EQ(fences.size(), 2);
  EXPECT_EQ(fences.begin()->second.samples, kFencesKeptApart);
  EXPECT_EQ(fences.rbegin()->second.samples, 2 * kFencesKeptApart);
  // The line that took in the others may be another process's.
  const auto last = SiteId(sites.capacity() - 1);
  fences = with_contention(fences, {{last, kFencesKeptApart}}, sites);
  EXPECT_EQ(fences.begin()->second.contended, 0);
  EXPECT_EQ(fences.rbegin()->second.contended, kFencesKeptApart);
}

TEST(LevelMemory, TheSameLineOfManyEndedProcessesFoldsWithAllItsSamples) {
  constexpr uint32_t kProcesses = 3000;
  SiteTable sites;
  const ThreadState state;
  LineTracker tracker(64, 0);
  for (uint32_t space = 1; space <= kProcesses; ++space) {
    const uint64_t start = uint64_t{space} << 20;
    const auto image = std::make_shared<ProcessImage>(ProcessImage{
        int(space), {{.start = start, .end = start + 0x1000, .inode = 7, .path = "/job"}}});
    std::vector<ObservedAccess> accesses;
    for (const uint64_t thread : {0, 1}) {
      const uint64_t address = start + 0x2000 + 8 * thread;
      accesses.push_back({.location = {space, address},
                          .address = address,
                          .tid = int(uint64_t{2} * space + thread),
                          .site = sites.intern({image, state}, start),
                          .size = 8,
                          .precise = {.present = true, .transferred = true}});
    }
    tracker.add_epoch(accesses, ThreadTable());
  }
  tracker.fold_ended(ProcessTable(), sites);
  uint64_t contended = 0;
  const auto lines = tracker.take_lines(
      [&](Touch& touch, const LineEvidence&, SiteId) { contended += touch.contended; });
  EXPECT_EQ(lines.size(), LineTracker::kEndedLinesKeptApart);
  EXPECT_EQ(lines.front().touches.size(), 4);
  EXPECT_EQ(contended, 2 * kProcesses);
}

TEST(LevelMemory, ALibrarysFenceStaysApartForEachProgram) {
  SiteTable sites;
  FenceTally fences;
  const ThreadState state;
  for (int pid = 1; pid <= 2 * int(kFencesKeptApart); ++pid) {
    const auto image = std::make_shared<ProcessImage>(ProcessImage{
        pid, {{.end = 0x1000, .inode = 7, .path = "/lib.so"}}, {pid % 2 == 0 ? "even" : "odd"}});
    const SiteId site = sites.intern({image, state}, 1);
    fences[{site, site}].samples = 1;
  }
  fold_fences(fences, sites);
  ASSERT_EQ(fences.size(), 2);
  EXPECT_EQ(fences.begin()->second.samples, kFencesKeptApart);
}

TEST(LevelMemory, AStackIsKnownWhileAProcessHasItOrASiteHasTouchedIt) {
  const auto top_of = [](int pid) { return uint64_t(pid) << 32; };
  ProcessTable processes;
  StackTops tops;
  for (int pid = 1; pid < 2 * int(StackTops::kFewTops); ++pid) {
    tops.add(top_of(pid));
    processes.apply({0, pid, pid, Mapped{{.end = top_of(pid), .path = "[stack]"}}});
    if (pid > 1) processes.apply({0, pid, pid, Exited{}});
  }
  SiteTable sites;
  const ThreadState state;
  SampleContext sample{std::make_shared<ProcessImage>(), state};
  sites.note_access(sites.intern(sample, 1), sample, top_of(2) - 64, true);
  tops.sweep(processes, sites);
  EXPECT_TRUE(tops.on_a_stack(top_of(1) - 64));
  EXPECT_TRUE(tops.on_a_stack(top_of(2) - 64));
  EXPECT_FALSE(tops.on_a_stack(top_of(3) - 64));
}

TEST(LevelMemory, ASharedFileIsForgottenOnlyOnceNobodyMapsIt) {
  ProcessTable table;
  const auto map = [&](int pid, uint64_t inode) {
    table.apply({0, pid, pid, Mapped{{.end = 0x1000, .inode = inode, .shared = true}}});
    return table.locate(pid, 0);
  };
  const MemoryLocation kept = map(1, 1);
  const MemoryLocation unmapped = map(2, 2);
  for (uint64_t inode = 3; inode < 10'000; ++inode) map(2, inode);
  EXPECT_EQ(map(3, 1), kept);
  EXPECT_NE(map(3, 2), unmapped);
}

}  // namespace
}  // namespace contend
