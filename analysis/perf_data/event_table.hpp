// The events that a perf.data file was recorded with, and which of them wrote each record.
#pragma once

#include <unordered_map>
#include <vector>

#include "perf_format/fields.hpp"
#include "perf_format/record_parser.hpp"

namespace contend::perf_data {

struct RecordedEvent {
  RecordParser parser;
  uint64_t samples = 0;
  // `perf record -d` gives any event an address and a data source, so only the samples can tell.
  bool has_addresses = false;    // of loads or stores
  bool has_load_levels = false;  // and so would have reported a HITM
  bool used = false;             // its samples are handed on

  void note_sample(PerfRecord record);
};

class EventTable {
 public:
  void add(PerfBytes attr, PerfBytes ids);
  RecordedEvent& writer_of(PerfRecord record) {
    return events_.size() == 1 ? events_.front() : look_up(record);
  }
  std::vector<RecordedEvent>& all() { return events_; }

 private:
  RecordedEvent& look_up(PerfRecord record);

  std::vector<RecordedEvent> events_;
  std::unordered_map<uint64_t, size_t> index_of_id_;
};

}  // namespace contend::perf_data
