#include "collectors/heap/heap_tracker.hpp"

#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "base/clock.hpp"
#include "tests/support/process.hpp"

namespace contend::test {
namespace {

class HeapTracking : public testing::Test {
 protected:
  struct Shown {
    int pid;
    uint64_t address;
  };

  static std::map<std::string, Shown> blocks_in(const std::string& output) {
    std::map<std::string, Shown> blocks;
    std::istringstream lines(output);
    Shown shown{};
    for (std::string label; lines >> label >> shown.pid >> shown.address;) blocks[label] = shown;
    return blocks;
  }
  std::string build(const Words& compiler = {"g++", "-O2", "-w"}) const {
    return compile(folder_, source_path("tests/collectors/programs/allocates.cpp"), compiler);
  }
  Finished run_to_end(const std::string& program, const Words& environment) const {
    return run({program, folder_.path()}, {.environment = environment});
  }

  TempDir folder_;
  std::optional<HeapTracker> tracker_{std::in_place};
};

TEST_F(HeapTracking, FindsTheLiveBlockAroundAnAddress) {
  const uint64_t before_ns = monotonic_ns();
  auto blocks = blocks_in(run_to_end(build(), tracker_->environment()).out);
  const auto find = [&](const char* label, uint64_t time_ns = monotonic_ns()) {
    return tracker_->find(blocks.at(label).pid, blocks.at(label).address, time_ns)
        .value_or(HeapBlock());
  };
  EXPECT_EQ(find("first").size, 8U);
  EXPECT_EQ(find("first").address, blocks["first"].address);
  EXPECT_EQ(find("in_thread").size, 40U);
  EXPECT_EQ(find("large").size, 3U << 20);
  EXPECT_EQ(find("grown").address, blocks["grown"].address - 4999);
  EXPECT_EQ(find("aligned").size, 256U);
  EXPECT_EQ(find("inherited").size, 3000U);
  EXPECT_EQ(find("in_child").size, 2000U);
  EXPECT_EQ(find("freed").size, 0U);
  EXPECT_EQ(find("stack").size, 0U);
  EXPECT_EQ(find("first", before_ns).size, 0U);
  EXPECT_FALSE(tracker_->find(blocks["first"].pid, blocks["first"].address + 8, monotonic_ns()));
  EXPECT_THAT(tracker_->warnings(), testing::IsEmpty());

  // The two stacks part only above a frame whose size changes.
  const auto one = find("one_way").return_addresses;
  const auto other = find("other_way").return_addresses;
  ASSERT_GE(one.size(), 4U);
  EXPECT_EQ(one.size(), other.size());
  EXPECT_EQ(one[1], other[1]);
  EXPECT_NE(one, other);
}

TEST_F(HeapTracking, MovesNoBlock) {
  const std::string program = build();
  auto usual = blocks_in(run_to_end(program, {}).out);
  auto tracked = blocks_in(run_to_end(program, tracker_->environment()).out);
  constexpr uint64_t kPage = 4096;
  for (const char* label : {"first", "in_thread", "after_thread", "large", "grown", "aligned"}) {
    EXPECT_EQ(tracked.at(label).address % kPage, usual.at(label).address % kPage) << label;
  }
}

TEST_F(HeapTracking, LeavesTheTargetAndItsChildrenAloneOnceContendHasGone) {
  const Words environment = tracker_->environment();
  const std::string program = build();
  Process target({program, folder_ / "go"}, {.environment = environment});
  ASSERT_TRUE(target.await_output("ready"));
  tracker_.reset();
  folder_.write("go", "");
  for (const Finished& finished : {target.wait(), run_to_end(program, environment)}) {
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.err, "");
  }
}

TEST_F(HeapTracking, SaysThatAStaticProgramCannotBeFollowed) {
  const std::string source = folder_.write("empty.c", "int main(void) { return 0; }");
  run({compile(folder_, source, {"gcc", "-static"})}, {.environment = tracker_->environment()});
  EXPECT_THAT(tracker_->warnings(), testing::ElementsAre(testing::HasSubstr("static")));
}

}  // namespace
}  // namespace contend::test
