#include "analysis/findings/quality.hpp"

#include <fmt/core.h>

namespace contend {
namespace {

// A line with 5% of the time is then expected to have the few samples that a verdict needs.
constexpr uint64_t kFewestSamples = 100;

// The threads wanted to run side by side, and the machine did not let them.
bool was_serialised(const Recording& recording) {
  const SchedulingTotals& totals = recording.scheduling;
  return recording.threads.size() > 1 && totals.parallel_ns * 5 < totals.running_ns &&
         totals.preempted_ns * 4 > totals.running_ns;
}

std::string why_inconclusive(const Recording& recording, double unresolved_share) {
  const SampleCounts& counts = recording.counts;
  if (!recording.blind_reason.empty()) return recording.blind_reason;
  if (counts.samples < kFewestSamples) {
    return fmt::format(
        "It has {} of the {} samples needed. Record for longer, under load, or with a "
        "higher --frequency.",
        counts.samples, kFewestSamples);
  }
  if (counts.lost > counts.samples) {
    return "Too many samples were lost. Record with a lower --frequency, or raise ulimit -l.";
  }
  if (unresolved_share > 0.5) {
    return counts.no_code > counts.no_address
               ? "The code behind most samples could not be read. Make sure that the program's "
                 "files are readable."
               : "Most samples gave no address. Try a build with optimisation (-O2).";
  }
  if (was_serialised(recording)) {
    return "The threads were ready to run but seldom ran at the same time, which hides sharing. "
           "Record on an idle machine, with two or more CPUs.";
  }
  return "";
}

}  // namespace

Quality assess_quality(const Recording& recording) {
  const SampleCounts& counts = recording.counts;
  Quality quality{.method = recording.method, .counts = counts, .warnings = recording.warnings};
  if (counts.samples > 0)
    quality.unresolved_share = double(counts.unresolved()) / double(counts.samples);
  quality.reason = why_inconclusive(recording, quality.unresolved_share);
  quality.conclusive = quality.reason.empty();
  if (counts.lost_metadata > 0) {
    quality.warnings.push_back(fmt::format(
        "{} records of mappings and context switches were lost, so some samples may be misplaced.",
        counts.lost_metadata));
  }
  if (counts.lost_hardware > 0) {
    quality.warnings.push_back(fmt::format(
        "{} of the processor's samples were lost, so its counts are too low. The shares of time "
        "come from the timer, and hold.",
        counts.lost_hardware));
  }
  if (counts.throttled > 0) {
    quality.warnings.push_back(fmt::format(
        "The kernel paused sampling {} times. Use a lower --frequency.", counts.throttled));
  }
  if (counts.dropped > counts.samples / 100) {
    quality.warnings.push_back(
        fmt::format("{} samples on rarely shared lines were not kept, so findings over many lines "
                    "understate their share.",
                    counts.dropped));
  }
  return quality;
}

}  // namespace contend
