#include "record/target/process_table.hpp"

#include <gtest/gtest.h>

namespace contend {
namespace {

Event mapped(int pid, Mapping mapping) { return {0, pid, pid, Mapped{std::move(mapping)}}; }
Event forked(int parent, int child) { return {0, child, child, Forked{parent, parent}}; }

TEST(ProcessTable, PrivateMemoryIsNewAfterForkAndExecButSharedMemoryIsNot) {
  ProcessTable table;
  table.apply(mapped(1, {.start = 0x5000, .end = 0x6000, .inode = 7, .shared = true}));
  table.apply(forked(1, 2));
  EXPECT_NE(table.locate(1, 0x1000), table.locate(2, 0x1000));
  EXPECT_EQ(table.locate(1, 0x5008), table.locate(2, 0x5008));
  const MemoryLocation before = table.locate(1, 0x1000);
  table.apply({0, 1, 1, Renamed{"next", true}});
  EXPECT_NE(table.locate(1, 0x1000), before);
  EXPECT_FALSE(table.locate(1, 0x5008).shared());
}

TEST(ProcessTable, ALoneThreadSharesOnlySharedMappings) {
  ProcessTable table;
  table.apply(mapped(1, {.start = 0x5000, .end = 0x6000, .inode = 7, .shared = true}));
  EXPECT_TRUE(table.can_be_shared(1, 1, 0x5008));
  EXPECT_FALSE(table.can_be_shared(1, 1, 0x1000));
  table.apply({0, 1, 2, Forked{1, 1}});
  EXPECT_TRUE(table.can_be_shared(1, 1, 0x1000));
}

TEST(ProcessTable, OneFileAtTwoAddressesIsOneMemory) {
  ProcessTable table;
  table.apply(mapped(1, {.start = 0x5000, .end = 0x7000, .inode = 7, .shared = true}));
  table.apply(mapped(
      2, {.start = 0x9000, .end = 0xa000, .file_offset = 0x1000, .inode = 7, .shared = true}));
  EXPECT_EQ(table.locate(1, 0x6008), table.locate(2, 0x9008));
  EXPECT_EQ(table.address_of(2, table.locate(1, 0x6008)), 0x9008);
  EXPECT_EQ(table.address_of(2, table.locate(1, 0x5008)), std::nullopt);
}

TEST(ProcessTable, AChangeOfProtectionCopiesNoImageButANewVersionDoes) {
  ProcessTable table;
  Mapping code{.start = 0x1000, .end = 0x4000, .inode = 7, .executable = true, .path = "/a.so"};
  table.apply(mapped(1, code));
  const auto held = table.image(1);
  for (const bool executable : {false, true}) {
    table.apply(mapped(1, {0x2000, 0x3000, 0x1000, 0, 7, executable, false, "/a.so"}));
    EXPECT_EQ(table.image(1), held);
  }
  code.version = 2;
  table.apply(mapped(1, code));
  EXPECT_EQ(held->find(0x2000)->version, 0);
  EXPECT_EQ(table.image(1)->find(0x2000)->version, 2);
}

TEST(ProcessTable, ANewMappingCutsTheOldOneAndLeavesEarlierImagesAlone) {
  ProcessTable table;
  table.apply(mapped(1, {.start = 0x1000, .end = 0x4000, .executable = true, .path = "/lib/a.so"}));
  const auto earlier = table.image(1);
  table.apply(mapped(1, {.start = 0x2000, .end = 0x3000}));
  EXPECT_EQ(table.image(1)->find(0x2000), nullptr);
  EXPECT_EQ(table.image(1)->find(0x3000)->file_offset, 0x2000);
  EXPECT_NE(earlier->find(0x2000), nullptr);
}

TEST(ProcessTable, AJitsRegionsNeverCopyTheImage) {
  ProcessTable table;
  const auto held = table.image(1);
  for (uint64_t page = 60'000; page > 0; page -= 2) {
    Mapping region{.start = page << 12, .end = (page + 1) << 12, .path = "//anon"};
    for (const bool executable : {true, false, true}) {
      region.executable = executable;
      table.apply(mapped(1, region));
    }
  }
  EXPECT_EQ(table.image(1), held);
  EXPECT_EQ(held->code.size(), 30'000);
}

TEST(ProcessTable, ForgetsOnlyProcessesThatEndedLongAgo) {
  ProcessTable table;
  table.apply(mapped(1, {.start = 0x1000, .end = 0x2000, .executable = true}));
  for (int child = 2; child < 5000; ++child) {
    table.apply(forked(1, child));
    table.apply({0, child, child, Exited{}});
  }
  EXPECT_TRUE(table.image(2)->code.empty());
  EXPECT_FALSE(table.image(4999)->code.empty());
  EXPECT_FALSE(table.image(1)->code.empty());
}

}  // namespace
}  // namespace contend
