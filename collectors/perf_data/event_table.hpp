// The events that a perf.data file was recorded with, and which of them wrote each record.
#pragma once

#include <unordered_map>
#include <vector>

#include "collectors/perf_format/fields.hpp"
#include "collectors/perf_format/record_parser.hpp"

namespace contend::perf_data {

struct RecordedEvent {
  RecordParser parser;
  uint64_t samples = 0;
  // `perf record -d` gives any event an address and a data source, so only the samples can tell.
  bool has_addresses = false;    // of loads or stores
  bool has_load_levels = false;  // and so would have reported a HITM
  bool used = false;             // its samples are handed on

  void note_sample(PerfRecord record) {
    // One event gives loads and stores mixed, or else stores alone, so the first few decide.
    constexpr uint64_t kEnoughToTell = 10'000;
    if (++samples < kEnoughToTell ? !has_load_levels : !has_addresses) inspect(record);
  }
  void inspect(PerfRecord record);
};

class EventTable {
 public:
  void add(PerfBytes attr, PerfBytes ids);
  RecordedEvent& writer_of(PerfRecord record) {
    if (events_.empty()) throw_no_event();
    // perf keeps the id in the same place for all the events of a file.
    const uint64_t id = events_.size() == 1 ? 0 : events_.front().parser.id_of(record);
    Recent& recent = recent_[id % recent_.size()];
    return events_[recent.id == id ? recent.index : look_up(id, record, recent)];
  }
  std::vector<RecordedEvent>& all() { return events_; }

 private:
  struct Recent {
    uint64_t id = 0;
    size_t index = 0;
  };

  [[noreturn]] static void throw_no_event();
  size_t look_up(uint64_t id, PerfRecord record, Recent& recent) const;

  std::vector<RecordedEvent> events_;
  std::unordered_map<uint64_t, size_t> index_of_id_;
  std::array<Recent, 1024> recent_{};  // ids are close together, one for each event and CPU
};

}  // namespace contend::perf_data
