// What the text and the JSON say of the time, and of the part that was not seen.
#include <gmock/gmock.h>

#include "analysis/findings/summary.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"

namespace contend {
namespace {

TEST(TimeReport, NoSharingIsSaidOnlyOfWhatWasSeen) {
  Report report{.time = {.user_ns = 210'000'000, .kernel_ns = 790'000'000}};
  EXPECT_THAT(render_report(report, Palette(), 10), testing::HasSubstr("No sharing:"));
  report.quality.unseen = {{"kernel time", 0.79, "Record with sudo."}};
  EXPECT_THAT(
      render_report(report, Palette(), 10),
      testing::AllOf(testing::HasSubstr("user 210 ms, kernel 790 ms, runnable unknown"),
                     testing::HasSubstr("79% of the CPU time: kernel time. Record with sudo."),
                     testing::HasSubstr("No sharing in the 21% of CPU time that was seen")));
  EXPECT_TRUE(report_json(report)["time"]["lock_wait_ns"].is_null());
}

TEST(TimeReport, ASampledLockHasNoCountsOrQuantiles) {
  Report report;
  report.locks.observed = true;
  report.locks.locks = {{{.name = "RowLock in update",
                          .kind = WaitKind::SleepLock,
                          .tally = {.woken = 40, .wait_ns = 1'000'000'000}}}};
  report.summary = summarize(report);
  const Json lock = report_json(report)["locks"][0];
  EXPECT_EQ(lock["samples"], 40);
  for (const char* key : {"waits", "woken", "median_ns"}) EXPECT_TRUE(lock[key].is_null()) << key;
  EXPECT_THAT(
      render_report(report, Palette(), 10),
      testing::AllOf(testing::HasSubstr("40 samples"), testing::Not(testing::HasSubstr("median"))));
}

}  // namespace
}  // namespace contend
