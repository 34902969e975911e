#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "symbols/go/go_file.hpp"
#include "symbols/go/sleepers.hpp"
#include "tests/support/go.hpp"

namespace contend::test {
namespace {

class GoTables : public testing::TestWithParam<GoVersion> {};

// An external linker puts C's start-up code first, and merges sections.
TEST_P(GoTables, AStrippedProgramKeepsItsFunctionsAndInlinedCalls) {
  NEEDS_GO(GetParam());
  const TempDir folder;
  const std::string whole = build_go(GetParam(), folder, "locks.go", "-linkmode=external");
  ASSERT_EQ(run({"strip", whole, "-o", folder / "stripped"}).status, 0);
  const auto file = symbols::ElfFile::open(folder / "stripped");
  auto table = go::function_table_of(*file);
  ASSERT_TRUE(table);
  EXPECT_TRUE(go::find_semaphore_code(*file, *table, 0));

  const auto post = table->find("main.(*Ledger).Post");
  ASSERT_TRUE(post);
  EXPECT_THAT(run({"nm", whole}).out,
              testing::HasSubstr(fmt::format("{:x} t main.(*Ledger).Post\n", post->start)));
  std::set<std::string> outer_lines;
  std::set<std::string> inlined;
  for (uint64_t address = post->start; address < post->end; ++address) {
    const Stack frames = table->frames_at(address);
    ASSERT_FALSE(frames.empty());
    EXPECT_EQ(frames.back().function, "main.(*Ledger).Post");
    EXPECT_FALSE(frames.back().library);
    if (frames.size() == 1) continue;
    EXPECT_TRUE(frames.front().library && frames.front().inlined);
    inlined.insert(frames[frames.size() - 2].function);
    outer_lines.insert(SourcePlace{frames.back().file, frames.back().line}.text());
  }
  EXPECT_THAT(inlined, testing::ElementsAre("sync.(*Mutex).Lock", "sync.(*Mutex).Unlock"));
  EXPECT_THAT(outer_lines, testing::ElementsAre("locks.go:32", "locks.go:34"));
}

INSTANTIATE_TEST_SUITE_P(All, GoTables, testing::Values(GoVersion::Debians, GoVersion::Current));

class GoSleepers : public testing::Test {
 protected:
  static constexpr uint64_t kSemaphore = uint64_t{8} * 251;  // of the first root

  static go::Sleepers::List list(const std::function<uint64_t(uint64_t waiter)>& next_waiter) {
    const auto word_at = [&](uint64_t address) -> uint64_t {
      if (address < 0x10000) return address == 8 ? 0x10000 : 0;
      const uint64_t field = address % 0x100;
      return field == 24 ? kSemaphore : field == 64 ? next_waiter(address - field) : 0;
    };
    const MemoryReader read = [&](int, uint64_t address, std::span<uint8_t> into) {
      for (size_t at = 0; at < into.size(); at += 8) {
        const uint64_t word = word_at(address + at);
        std::memcpy(&into[at], &word, sizeof(word));
      }
      return into.size();
    };
    return go::Sleepers(1, {.next_waiter_offset = 64}, read).list();
  }
};

TEST_F(GoSleepers, AQueueThatLeadsBackIsReadOnce) {
  const auto found = list([](uint64_t waiter) { return waiter ^ 0x100; });
  EXPECT_EQ(found.sleepers.size(), 2);
  EXPECT_TRUE(found.complete);
}

TEST_F(GoSleepers, AnEndlessQueueIsCutShortAndSaysSo) {
  const auto found = list([](uint64_t waiter) { return waiter + 0x100; });
  EXPECT_EQ(found.sleepers.size(), go::Sleepers::kMostListed);
  EXPECT_FALSE(found.complete);
}

}  // namespace
}  // namespace contend::test
