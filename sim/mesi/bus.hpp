// Caches that hold real values and keep each other coherent over a snooping bus.
#pragma once

#include "sim/mesi/trace.hpp"

namespace contend::sim::mesi {

class Bus {
 public:
  // The script must outlive the bus.
  explicit Bus(const Script& script);

  const std::vector<Line>& lines() const { return lines_; }
  Snapshot snapshot() const;  // without the store buffers
  int line_of(int variable) const;

  // Each of these records its messages, transitions and reasons in the frame.
  int64_t read(int core, int variable, Frame& frame);
  void write(int core, int variable, int64_t value, Frame& frame);
  // Takes the variable's lines as a write does, and reads it.
  int64_t read_for_update(int core, int variable, Frame& frame);
  void evict(int core, int variable, Frame& frame);
  void apply_invalidations(int core, Frame& frame);

  // After read_for_update().
  void overwrite(int core, int variable, int64_t value);
  void queue_invalidations(int core) { caches_[core].queues_invalidations = true; }

 private:
  using Bytes = std::array<uint8_t, kLineBytes>;

  struct CachedLine {
    LineState state = LineState::Invalid;
    Bytes bytes{};
    bool is_stale = false;
    bool was_taken = false;          // by another core's write, and not fetched since
    uint32_t written_by_others = 0;  // a bit for each variable, since it was taken
  };

  struct Cache {
    std::vector<CachedLine> lines;
    std::vector<int> queue;
    bool queues_invalidations = false;
  };

  void obtain(int core, int line, int variable, Access access, Frame& frame);
  // Returns whether another cache still has a copy.
  bool broadcast(int core, int line, BusRequest request, Frame& frame);
  void answer(int other, int core, int line, BusRequest request, Frame& frame);
  void blame_miss(int core, int line, int variable, Frame& frame) const;
  void apply_invalidation(int core, int line, Frame& frame);
  void write_back(int core, int line, Frame& frame);
  int64_t value_in_cache(int core, int variable) const;
  std::vector<int64_t> piece_values(int line, const Bytes& bytes) const;
  int index_of_line(int number) const;

  const Script& script_;
  std::vector<Line> lines_;
  std::vector<Bytes> memory_;
  std::vector<Cache> caches_;
};

}  // namespace contend::sim::mesi
