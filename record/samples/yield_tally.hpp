// Counts the kernel's samples of threads that are in sched_yield, by the code that called it.
#pragma once

#include <map>

#include "record/target/target_state.hpp"

namespace contend {

class YieldTally {
 public:
  // For any sample in the kernel. `user` is the state in which its thread left the program.
  void add(TargetState& target, int pid, const ThreadState& user);
  void end_epoch(SiteMarks& in_use);
  const std::map<SiteId, uint64_t>& samples() const { return samples_; }

 private:
  std::map<SiteId, uint64_t> samples_;
};

}  // namespace contend
