// Decodes a timer's samples into the accesses and fences that the thread was at.
#pragma once

#include <map>
#include <unordered_map>

#include "record/samples/fence_tally.hpp"
#include "record/samples/pace_tracker.hpp"
#include "record/target/target_state.hpp"
#include "record/watch/watch_planner.hpp"

namespace contend {

class TimerSamples {
 public:
  // `planner` is null without watchpoints.
  TimerSamples(TargetState& target, PaceTracker& paces, WatchPlanner* planner)
      : target_(target), paces_(paces), planner_(planner) {}

  void add(const Event& event, const Sample& sample);
  // Counts as so many samples that showed the instruction to run.
  void prove(uint64_t ip, uint64_t proofs) { proofs_[ip].proven += proofs; }
  void end_epoch(SiteMarks& in_use);
  const FenceTally& fences() const { return fences_; }

 private:
  // How often an instruction was seen to run, and how often it only might have.
  struct Proofs {
    uint64_t proven = 0;
    uint64_t supposed = 0;
  };

  bool believes(const DecodedAccess& access);
  std::optional<uint64_t> steady_pointer(int pid, uint64_t address);

  TargetState& target_;
  PaceTracker& paces_;
  WatchPlanner* planner_;
  FenceTally fences_;
  std::unordered_map<uint64_t, Proofs> proofs_;
  std::map<std::pair<int, uint64_t>, uint64_t> pointers_;
};

}  // namespace contend
