// Recordings made by each released format. They are never made again: a later format must read
// them.
#include <gtest/gtest.h>

#include "analysis/detect/findings.hpp"
#include "analysis/store/recording_file.hpp"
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
      load_recording(test::source_path("tests/analysis/store/format-1.contend"));
  expect_the_shop(recording);
  const test::TempDir folder;
  const std::string saved = recording_bytes(recording);
  const Recording again = load_recording(folder.write("again", saved));
  expect_the_shop(again);
  EXPECT_EQ(recording_bytes(again), saved);
}

}  // namespace
}  // namespace contend
