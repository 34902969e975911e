// Turns a program's events into a recording: decodes each sample, tracks shared lines as they come,
// and names what mattered at the end.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "analysis/binary/decode/sample_decoder.hpp"
#include "analysis/detect/line_tracker.hpp"
#include "analysis/detect/watch_planner.hpp"
#include "analysis/gain/pace_tracker.hpp"
#include "analysis/resolve/allocation_notes.hpp"
#include "analysis/resolve/code_cache.hpp"
#include "analysis/resolve/resolved_accesses.hpp"

namespace contend {

struct ProfilerOptions {
  SampleMethod method;
  MemoryReader read_memory;
  std::vector<uint32_t> line_sizes{64, 128};
  std::optional<WatchPlanner> watch_planner;  // when the source can set watchpoints
  HeapBlockFinder find_heap_block;            // with --heap
};

class Profiler {
 public:
  Profiler(Symbolizer& symbolizer, ProfilerOptions options);

  // Times are those of the source's own clock, here and below.
  void handle(const Event& event);

  // Ends the last watch window, whose hits must have been handled, and proposes the next.
  WatchRequest next_watch(uint64_t now_ns);
  void watch_opened(uint64_t began_ns, uint64_t armed_ns, bool complete);

  ProcessTable& processes() { return processes_; }
  // Without `end_ns` the recording ends at its last event. The caller fills in the command.
  Recording finish(std::optional<uint64_t> end_ns = std::nullopt);

 private:
  // How often an instruction was seen to run, and how often it only might have.
  struct Track {
    uint64_t proven = 0;
    uint64_t supposed = 0;
  };
  struct FenceKey {
    SiteId site;
    SiteId waited_for;  // the access that it was charged to, or its own site
    auto operator<=>(const FenceKey&) const = default;
  };

  uint64_t since_start(uint64_t time_ns) const;
  Event with_file_retained(Event event);
  void add_timer_sample(const Event& event, const Sample& sample);
  void add_hardware_sample(const Event& event, const Sample& sample);
  ResolvedAccess resolve_hardware_sample(int pid, const Sample& sample);
  const Instruction& instruction_of(SiteId site);
  void add_watch_hit(const Event& event, const WatchHit& hit);
  ObservedAccess observe(const Event& event, SampleContext& context, uint64_t ip,
                         ObservedAccess access);
  bool believes(const DecodedAccess& access);
  std::optional<uint64_t> steady_pointer(int pid, uint64_t address);
  void close_watch_window(uint64_t now_ns);
  void close_epoch();
  void name_everything();

  Symbolizer& symbolizer_;
  ProfilerOptions options_;
  Recording recording_;
  ProcessTable processes_;
  ThreadTable threads_;
  CodeCache code_;
  PaceTracker paces_;
  SiteTable sites_;
  AllocationNotes allocations_{options_.find_heap_block};
  std::set<uint64_t> stack_tops_;
  std::vector<LineTracker> trackers_;
  HardwareTally hardware_;
  ResolvedAccesses resolved_;
  std::vector<std::optional<Instruction>> instructions_;  // by site, for one epoch
  std::map<FenceKey, FenceEvidence> fences_;
  std::unordered_map<uint64_t, Track> tracks_;
  std::map<std::pair<int, uint64_t>, uint64_t> pointers_;

  std::optional<uint64_t> start_ns_;
  uint64_t epoch_start_ns_ = 0;
  std::vector<ObservedAccess> epoch_;
};

}  // namespace contend
