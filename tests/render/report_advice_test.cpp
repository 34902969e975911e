// What the text and the JSON say beside the advice.
#include <gmock/gmock.h>

#include "analysis/findings/summary.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"

namespace contend {
namespace {

TEST(ReportAdvice, AnAtomicIsNotUncontendedWhenTheRunCouldNotTell) {
  Report report{.fences = {{.instruction = "lock add",
                            .stack = {{.function = "count"}},
                            .contention_known = false}}};
  report.summary = summarize(report);
  EXPECT_THAT(render_report(report, Palette(), 10),
              testing::AllOf(testing::HasSubstr("lock add, contention unknown"),
                             testing::Not(testing::HasSubstr("uncontended"))));
  EXPECT_TRUE(report_json(report)["fences"][0]["contended"].is_null());
}

TEST(ReportAdvice, EditsHaveTheirWholePathOrNull) {
  const LineFinding line{.edits = {{EditKind::AlignMember, "Stats::hits", {"/src/stats.h", 12}},
                                   {EditKind::AlignType, "Slot"}}};
  EXPECT_EQ(line_json(line)["edits"], Json::parse(R"([
      {"kind": "align-member", "name": "Stats::hits", "file": "/src/stats.h", "line": 12},
      {"kind": "align-type", "name": "Slot", "file": null, "line": null}])"));
}

}  // namespace
}  // namespace contend
