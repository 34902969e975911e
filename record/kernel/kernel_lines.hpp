// Runs the detector of shared lines on the kernel's samples, and names what it finds.
#pragma once

#include <vector>

#include "record/kernel/kernel_sites.hpp"
#include "record/lines/line_tracker.hpp"
#include "symbols/kernel/kernel_namer.hpp"

namespace contend {

class KernelLines {
 public:
  KernelLines(TargetState& target, uint64_t period_ns);

  // Every sample, in the kernel or not, and every exit: they say which threads ran together.
  void note_thread(const Event& event);
  // `now` is the instruction that was about to run. False when its access has no address.
  bool add(const Event& event, const Sample& sample, const KernelState& state, const Listing& code,
           size_t now);
  void end_epoch();
  // After that: whether the detector has kept any.
  bool has_lines() const { return has_lines_; }
  void finish(symbols::KernelNamer& namer, KernelStacks& stacks, KernelEvidence& evidence);

 private:
  TargetState& target_;
  ThreadTable threads_;
  SiteTable sites_;
  std::vector<ObservedAccess> epoch_;
  std::vector<LineTracker> trackers_;
  bool has_lines_ = false;
};

}  // namespace contend
