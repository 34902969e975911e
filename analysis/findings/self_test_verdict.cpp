#include "analysis/findings/self_test_verdict.hpp"

#include <fmt/core.h>

#include "analysis/findings/hardware_findings.hpp"

namespace contend {
namespace {

// The timer runs beside a hardware source and finds the line by itself, so the processor's samples
// must show the difference in their own figures.
SelfTestVerdict judge_hardware(const HardwareSummary& packed_line, const HardwareSummary& padded) {
  constexpr uint64_t kFewestLoads = 20;
  const HardwareCounts& shared = packed_line.counts;
  const HardwareCounts& apart = padded.counts;
  const auto outcome = [](bool passed) {
    return passed ? SelfTestOutcome::Passed : SelfTestOutcome::Failed;
  };
  if (packed_line.sees_hitm) {
    return {
        outcome(shared.transfers() >= kFewestLoads && shared.transfers() >= 10 * apart.transfers()),
        fmt::format("{} HITM samples on packed's line, and {} in all of padded", shared.transfers(),
                    apart.transfers())};
  }
  return {outcome(shared.loads >= kFewestLoads && shared.load_cycles > 2 * apart.load_cycles),
          fmt::format("no HITM on this processor; sampled loads waited {} cycles on packed's line, "
                      "and {} in all of padded",
                      shared.load_cycles, apart.load_cycles)};
}

}  // namespace

SelfTestVerdict judge_self_test(const Report& packed, const Report& padded) {
  if (!padded.lines.empty()) return {SelfTestOutcome::Failed, "it finds sharing in padded"};
  for (const Report* report : {&packed, &padded}) {
    const Quality& quality = report->quality;
    if (!quality.conclusive && quality.reason != kBlindToHitm)
      return {SelfTestOutcome::Inconclusive, quality.reason};
  }
  if (packed.lines.empty() || packed.lines.front().verdict != Sharing::False)
    return {SelfTestOutcome::Failed, "it does not find the false sharing in packed"};
  const LineFinding& line = packed.lines.front();
  if (line.hardware && padded.hardware) return judge_hardware(*line.hardware, *padded.hardware);
  return {SelfTestOutcome::Passed,
          fmt::format("false sharing takes {:.0f}% of packed's time, and none of padded's",
                      100 * line.share)};
}

}  // namespace contend
