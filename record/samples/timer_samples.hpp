// Decodes a timer's samples into the accesses and fences that the thread was at.
#pragma once

#include <map>
#include <unordered_map>

#include "record/samples/branch_proofs.hpp"
#include "record/samples/fence_tally.hpp"
#include "record/samples/pace_tracker.hpp"
#include "record/samples/swap_values.hpp"
#include "record/target/target_state.hpp"
#include "record/watch/watch_planner.hpp"

namespace contend {

class TimerSamples {
 public:
  // `planner` is null without watchpoints.
  TimerSamples(TargetState& target, PaceTracker& paces, WatchPlanner* planner)
      : target_(target), paces_(paces), planner_(planner), proofs_(target, planner) {}

  void add(const Event& event, const Sample& sample);
  void end_epoch(SiteMarks& in_use);
  const FenceTally& fences() const { return fences_; }
  BranchProofs& proofs() { return proofs_; }
  const SwapValues& swaps() const { return swaps_; }

 private:
  std::optional<SiteId> add_accesses(const Event& event, int cpu, SampleContext& context,
                                     const DecodedSample& decoded);
  std::optional<uint64_t> steady_pointer(int pid, uint64_t address);

  TargetState& target_;
  PaceTracker& paces_;
  WatchPlanner* planner_;
  FenceTally fences_;
  BranchProofs proofs_;
  SwapValues swaps_;
  // The times of this epoch's, by instruction.
  std::unordered_map<uint64_t, std::vector<uint64_t>> without_address_;
  std::map<std::pair<int, uint64_t>, uint64_t> pointers_;
};

}  // namespace contend
