#include <gmock/gmock.h>

#include "analysis/findings/quality.hpp"
#include "record/recording_builder.hpp"

namespace contend {
namespace {

Quality quality_after_losing(const Lost& lost, uint64_t period_ns) {
  Symbolizer symbolizer;
  RecordingBuilder builder(symbolizer, {.method = {"pebs", period_ns, true, true}});
  builder.handle({.time_ns = 1, .what = lost});
  Recording recording = builder.finish();
  recording.counts.samples = 1000;
  return assess_quality(recording);
}

TEST(Losses, AreSetAgainstTheSamplesOfTheirOwnSource) {
  const Lost hardware{.count = 50'000, .hardware = true};
  const Quality beside_timer = quality_after_losing(hardware, 1'000'000);
  EXPECT_TRUE(beside_timer.conclusive);
  EXPECT_THAT(beside_timer.warnings,
              testing::ElementsAre(testing::HasSubstr("50000 of the processor's")));
  EXPECT_FALSE(quality_after_losing(hardware, 0).conclusive);
  EXPECT_FALSE(quality_after_losing({.count = 50'000}, 1'000'000).conclusive);
}

}  // namespace
}  // namespace contend
