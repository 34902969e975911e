// Samples a process and all that it starts, without stopping it, and hands on events in time order.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "collectors/sampling/event_config.hpp"
#include "collectors/sampling/ring.hpp"
#include "collectors/sampling/sample_source.hpp"
#include "collectors/sampling/watch_window.hpp"
#include "model/events.hpp"

namespace contend {

// Without that, a loss is known only once there is room in the ring to report it.
bool kernel_counts_lost_samples();

class Sampler {
 public:
  // Sampling starts at once, or at the exec of a held command.
  Sampler(const SampleSource& source, int pid, const SamplingConfig& config, EventHandler handler);

  // Readable when a ring is filling up.
  int fd() const { return any_ring_.get(); }
  // Hands on what has arrived, and ends the open watch window.
  void drain();
  // Watches until the next drain(). False when some watchpoint could not be set.
  bool watch(const WatchRequest& request);
  // Stops sampling and hands on the rest.
  void finish();

 private:
  // Tracking records have a ring of their own: a lost mapping would spoil every later sample.
  struct CpuRings {
    int cpu;
    Ring samples;
    Ring tracking;
    std::vector<SampleEventGroup> groups;
  };
  struct Stream {
    Ring* ring;
    const RecordParser* parser;
  };

  void map_rings(const SampleSource& source);
  void attach_to_tree();
  void open_thread(int tid);
  bool open_into(const Ring& ring, const perf_event_attr& attr, int tid, int cpu, int leader);
  void deliver_until(uint64_t horizon_ns);
  void deliver(const Stream& stream);
  bool is_duplicate(PerfRecord record, const Event& event);

  int pid_;
  SamplingConfig config_;
  EventHandler handler_;
  std::vector<CpuRings> cpus_;
  FileDescriptor any_ring_;
  std::vector<FileDescriptor> sampling_events_;
  std::vector<FileDescriptor> tracking_events_;
  RecordParser sample_parser_;
  RecordParser tracking_parser_;
  RecordParser watch_parser_;
  std::optional<WatchWindow> window_;
  uint64_t lost_samples_ = 0;
  bool lost_tracking_ = false;

  // A thread born while attaching may both inherit events and be given its own. Such threads keep
  // the first opener that they are seen with on each CPU.
  bool may_have_duplicates_ = false;
  std::unordered_map<uint64_t, int> opener_of_event_;
  std::unordered_map<int, std::unordered_map<int, int>> opener_of_thread_;
};

}  // namespace contend
