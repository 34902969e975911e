// Answers a confined program's sched_getaffinity and sched_setaffinity as if it were not confined.
#pragma once

#include <linux/seccomp.h>

#include <bitset>
#include <map>
#include <optional>
#include <vector>

#include "base/file_descriptor.hpp"

namespace contend {

using AffinityMask = std::bitset<8192>;  // the most CPUs that Linux can be built for

AffinityMask mask_of(const std::vector<int>& cpus);
bool set_affinity(int tid, const AffinityMask& mask);

// From now on those calls, by this thread and all that it starts, wait for an answer at the
// descriptor. Empty on failure, with errno set.
FileDescriptor intercept_affinity_calls();

// For an ancestor of the callers, which the rules of ptrace allow to reach their memory.
class AffinityCalls {
 public:
  AffinityCalls(FileDescriptor listener, const AffinityMask& apparent, bool confined);

  int fd() const { return listener_.get(); }
  // Call when fd() is readable.
  void answer();
  // Gives each thread below this process the mask that it believes it has, and stops pretending.
  void release();

 private:
  // Empty for a call that Linux should make, or refuse, itself.
  std::optional<int64_t> pretend(const seccomp_notif& call);
  const AffinityMask& believed_by(int tid) const;

  FileDescriptor listener_;
  AffinityMask apparent_;
  AffinityMask online_;
  size_t mask_bytes_;                  // of Linux's own masks
  std::map<int, AffinityMask> asked_;  // by thread
  bool confined_;
};

}  // namespace contend
