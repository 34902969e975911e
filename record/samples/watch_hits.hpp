// Runs the watchpoints' windows, and decodes their hits into accesses.
#pragma once

#include "record/samples/timer_samples.hpp"

namespace contend {

// Times are those of the source's own clock.
class WatchHits {
 public:
  WatchHits(TargetState& target, WatchPlanner& planner, TimerSamples& timer)
      : target_(target), planner_(planner), timer_(timer) {}

  void add(const Event& event, const WatchHit& hit);
  // Ends the last window, whose hits must have been added, and proposes the next.
  WatchRequest next_window(uint64_t now_ns);
  void window_opened(uint64_t began_ns, uint64_t armed_ns, uint64_t setup_ns, bool complete);
  void close_window(uint64_t since_start_ns);

 private:
  TargetState& target_;
  WatchPlanner& planner_;
  TimerSamples& timer_;
};

}  // namespace contend
