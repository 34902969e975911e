// The kernel's half of a recording. It hands each sample at a busy instruction to the lines or to
// the locks. The rest cost a look-up, since most of a server's samples are spread thinly there.
#pragma once

#include <unordered_map>

#include "record/kernel/kernel_lines.hpp"
#include "record/kernel/kernel_locks.hpp"
#include "record/kernel/kernel_source.hpp"

namespace contend {

class KernelRecorder {
 public:
  KernelRecorder(TargetState& target, KernelSource& source, uint64_t period_ns)
      : target_(target),
        source_(source),
        lines_(target, period_ns),
        locks_(target, source.waits_traced()) {}

  // Takes every event that stands for time or tells of a thread.
  void add(const Event& event);
  void end_epoch();
  // After that.
  KernelEvidence finish();

 private:
  bool is_busy(uint64_t ip);
  void add_sample(const Event& event, const Sample& sample, const KernelState& state);

  TargetState& target_;
  KernelSource& source_;
  KernelLines lines_;
  KernelLocks locks_;
  KernelEvidence evidence_;
  // These are halved with each epoch.
  std::unordered_map<uint64_t, uint32_t> samples_at_;
  uint64_t kernel_samples_ = 0;
  uint64_t all_samples_ = 0;
};

}  // namespace contend
