// Gathers evidence about the lines that threads share, an epoch at a time and in bounded memory.
#pragma once

#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "model/recording.hpp"
#include "record/lines/goroutine_threads.hpp"
#include "record/lines/hardware_tally.hpp"
#include "record/lines/line_sorter.hpp"
#include "record/lines/overlap.hpp"
#include "record/watch/watch_planner.hpp"

namespace contend {

inline bool is_lone(const Touch& touch) { return touch.sightings + touch.watch_hits == 0; }

class LineTracker {
 public:
  static constexpr size_t kEndedLinesKeptApart = 512;

  LineTracker(uint32_t line_size, uint64_t period_ns)
      : line_size_(line_size), period_ns_(period_ns) {}

  void add_epoch(std::span<const ObservedAccess> accesses, const ThreadTable& threads);
  // Once many processes have ended, and past their hottest lines, adds each line to a hotter one
  // that the same code used at the same offset in a page. Many runs of a program then add up, in
  // level memory.
  void fold_ended(const ProcessTable& processes, const SiteTable& sites);
  void add_probes(const WatchPlanner& planner);
  void mark_sites(SiteMarks& in_use) const;

  // Tells the tally where its lines will be, if those of take_lines() start at that index.
  void link(HardwareTally& hardware, int first_index) const;
  // Hands over the lines. `name` is given each touch with its line and its place in the code.
  using TouchNamer = std::function<void(Touch& touch, LineEvidence& line, SiteId site)>;
  std::vector<LineEvidence> take_lines(const TouchNamer& name);
  uint64_t activity_step_ns() const { return activity_step_ns_; }
  uint64_t dropped_samples() const { return dropped_samples_; }
  uint64_t unwatchable_samples() const { return unwatchable_samples_; }

 private:
  using TouchKey = std::tuple<int, uint64_t, SiteId>;  // with the thread and the address
  using KeyedTouch = std::pair<const TouchKey, Touch>;
  struct Line {
    LineEvidence evidence;
    std::map<TouchKey, Touch> touches;
    std::map<std::pair<int, int>, uint64_t> pairs;
    uint64_t samples = 0;
    GoroutineThreads threads;

    size_t entries() const { return 2 + touches.size() + pairs.size() + threads.size(); }
  };

  Overlap overlap_of(std::span<const ObservedAccess> accesses, const ThreadTable& threads) const;
  void add_line(std::span<const ObservedAccess> accesses, const Overlap& overlap, bool hot,
                const ThreadTable& threads);
  static KeyedTouch& touch_for(Line& line, const ObservedAccess& access);
  void count(Line& line, Touch& touch, const ObservedAccess& access, Contention contention) const;
  void widen_activity_to(uint64_t time_ns);
  void fold(const Line& line, Line& host, const SiteTable& sites) const;
  void drop_coldest_lines();

  uint32_t line_size_;
  uint64_t period_ns_;
  LineSorter sorter_;
  std::map<MemoryLocation, Line> lines_;
  size_t entries_ = 0;
  uint64_t activity_step_ns_ = 20'000'000;
  uint64_t dropped_samples_ = 0;
  uint64_t unwatchable_samples_ = 0;
};

}  // namespace contend
