// Puts a file's records in order of time without copying them.
//
// perf writes one CPU's buffer after another, so a file is a series of stretches that are each in
// order. Only the stretches are noted, and merging them gives the exact order, however far apart
// they lie and whether or not the file marks its rounds.
#pragma once

#include <linux/perf_event.h>

#include <algorithm>
#include <deque>
#include <queue>
#include <tuple>

#include "collectors/perf_format/fields.hpp"

namespace contend::perf_data {

// Each record's place depends on the size of the last, so the processor cannot read ahead by
// itself.
inline void prefetch_beyond(PerfBytes rest) {
  constexpr size_t kAhead = 1024;
  if (rest.size() <= kAhead + 64) return;
  __builtin_prefetch(&rest[kAhead]);
  __builtin_prefetch(&rest[kAhead + 64]);
}

class RecordOrder {
 public:
  // In the order of the file. The record's bytes must outlive this object.
  void add(PerfBytes record, uint64_t time_ns) {
    if (stretches_.empty() || time_ns < last_time_ns_ || !stretches_.back().extend(record)) {
      stretches_.push_back(
          {time_ns, record.data(), uint32_t(record.size()), uint32_t(stretches_.size())});
    }
    last_time_ns_ = time_ns;
  }

  // Calls `visit(record)` for each, oldest first, and in the order of the file at equal times.
  void merge(auto time_of, auto visit) {
    std::ranges::sort(stretches_, [](const Stretch& a, const Stretch& b) { return b > a; });
    std::priority_queue<Stretch, std::vector<Stretch>, std::greater<>> begun;
    auto waiting = stretches_.begin();
    while (waiting != stretches_.end() || !begun.empty()) {
      if (waiting != stretches_.end() && (begun.empty() || begun.top() > *waiting))
        begun.push(*waiting++);
      Stretch oldest = begun.top();
      begun.pop();
      while (true) {
        visit(oldest.take_front());
        if (oldest.bytes == 0) break;
        oldest.time_ns = time_of(oldest.front());
        if ((!begun.empty() && oldest > begun.top()) ||
            (waiting != stretches_.end() && oldest > *waiting)) {
          begun.push(oldest);
          break;
        }
      }
    }
  }

 private:
  struct Stretch {
    uint64_t time_ns;  // of its first record
    const uint8_t* start;
    uint32_t bytes;
    uint32_t position;

    bool operator>(const Stretch& other) const {
      return std::tie(time_ns, position) > std::tie(other.time_ns, other.position);
    }
    bool extend(PerfBytes record) {
      if (start + bytes != record.data() || bytes > UINT32_MAX - record.size()) return false;
      bytes += record.size();
      return true;
    }
    PerfBytes front() const {
      Fields fields({start, bytes});
      return fields.take(Fields(fields).next<perf_event_header>().size);
    }
    PerfBytes take_front() {
      prefetch_beyond({start, bytes});
      const PerfBytes record = front();
      start += record.size();
      bytes -= record.size();
      return record;
    }
  };

  std::deque<Stretch> stretches_;
  uint64_t last_time_ns_ = 0;
};

}  // namespace contend::perf_data
