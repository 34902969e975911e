// Recordings made by each released format. They are never made again: a later format must read
// them.
#include <gmock/gmock.h>

#include <filesystem>

#include "analysis/findings/findings.hpp"
#include "base/files.hpp"
#include "record/store/database.hpp"
#include "record/store/recording_file.hpp"
#include "tests/support/process.hpp"

namespace contend {
namespace {

void expect_the_shop(const Recording& recording) {
  const Report report = make_report(recording);
  EXPECT_EQ(report.quality.counts.samples, 439);
  ASSERT_EQ(report.lines.size(), 1);
  EXPECT_EQ(report.lines[0].verdict, Sharing::True);
  const LineAccess& last = report.lines[0].accesses.back();
  EXPECT_EQ(last.name.path, "shop.revenue");
  EXPECT_EQ(user_frame(last.stack)->line, 40);
  ASSERT_EQ(report.locks.locks.size(), 1);
  EXPECT_EQ(report.locks.locks[0].name, "shop.guard");
}

TEST(ReleasedFormats, Format1OpensAndSurvivesBeingSavedAgain) {
  const Recording recording =
      load_recording(test::source_path("tests/record/store/format-1.contend"));
  expect_the_shop(recording);
  const test::TempDir folder;
  const std::string saved = recording_bytes(recording);
  const Recording again = load_recording(folder.write("again", saved));
  expect_the_shop(again);
  EXPECT_EQ(recording_bytes(again), saved);
}

TEST(ReleasedFormats, MigrationKeepsEveryValueAndLeavesTheFileAlone) {
  const test::TempDir folder;
  const std::string bytes =
      read_text_file(test::source_path("tests/record/store/format-1.contend"));
  const std::string path = folder.write("old", bytes);
  double parallel_shares = 0;
  for (const LineEvidence& line : load_recording(path).lines) {
    for (const Touch& touch : line.touches) parallel_shares += touch.pace.parallel_share;
  }
  const auto original = store::Database::open_read_only(path);
  EXPECT_GT(parallel_shares, 0);
  EXPECT_NEAR(parallel_shares * 1e6, original.integer("SELECT sum(company) * 1e6 FROM touches"), 2);
  EXPECT_EQ(read_text_file(path), bytes);
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 1);
}

TEST(ReleasedFormats, AValueThatNoEnumHasIsDamage) {
  const test::TempDir folder;
  for (const char* change : {"UPDATE touches SET kind = 5", "UPDATE touches SET kind = 256",
                             "UPDATE names SET storage = -1", "UPDATE waits SET kind = 20",
                             "UPDATE touches SET stack = 1 << 32", "PRAGMA user_version = 0"}) {
    const auto copy =
        store::Database::open_read_only(test::source_path("tests/record/store/format-1.contend"))
            .copy_in_memory();
    copy.execute(change);
    const std::string path = folder.write("changed", copy.bytes());
    EXPECT_THAT([&] { load_recording(path); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("damaged")))
        << change;
  }
}

}  // namespace
}  // namespace contend
