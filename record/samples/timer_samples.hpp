// Decodes a timer's samples into the accesses and fences that the thread was at.
#pragma once

#include <map>
#include <unordered_map>

#include "record/samples/branch_proofs.hpp"
#include "record/samples/fence_tally.hpp"
#include "record/samples/pace_tracker.hpp"
#include "record/samples/store_stalls.hpp"
#include "record/samples/swap_values.hpp"
#include "record/target/target_state.hpp"
#include "record/watch/watch_planner.hpp"

namespace contend {

class TimerSamples {
 public:
  // `planner` is null without watchpoints.
  TimerSamples(TargetState& target, PaceTracker& paces, WatchPlanner* planner)
      : target_(target),
        paces_(paces),
        planner_(planner),
        proofs_(target, planner),
        stalls_(target) {}

  void add(const Event& event, const Sample& sample);
  // A watchpoint's hit shows that an access ran, and how often.
  void note_hit(const ObservedAccess& hit);
  // Adds to the epoch the accesses that had to wait for such proof.
  void add_proved();
  void end_epoch(SiteMarks& in_use);
  const FenceTally& fences() const { return fences_; }
  const SwapValues& swaps() const { return swaps_; }

 private:
  std::optional<SiteId> add_accesses(const Event& event, int cpu, SampleContext& context,
                                     const DecodedSample& decoded);
  void add_buffered_stores(const Event& event, int cpu, SampleContext& context,
                           const DecodedSample& decoded);
  std::optional<uint64_t> steady_pointer(const Event& event, uint64_t sp, uint64_t address);

  TargetState& target_;
  PaceTracker& paces_;
  WatchPlanner* planner_;
  FenceTally fences_;
  BranchProofs proofs_;
  StoreStalls stalls_;
  SwapValues swaps_;
  // The times of this epoch's, by instruction.
  std::unordered_map<uint64_t, std::vector<uint64_t>> without_address_;
  std::map<std::pair<int, uint64_t>, uint64_t> pointers_;
};

}  // namespace contend
