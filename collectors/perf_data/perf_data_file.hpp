// Reads what `perf record`, `perf mem record` and `perf c2c record` write: plain, compressed, saved
// from a pipe, or as a folder.
#pragma once

#include <string>
#include <vector>

#include "collectors/perf_data/event_table.hpp"
#include "collectors/perf_data/features.hpp"
#include "collectors/perf_data/mapped_file.hpp"
#include "collectors/perf_data/record_order.hpp"
#include "collectors/perf_data/recorded_method.hpp"
#include "model/events.hpp"

namespace contend::perf_data {

// Whether perf wrote the file or folder, to judge by its first bytes.
bool is_perf_data(const std::string& path);

class PerfDataFile {
 public:
  // Checks the structure of the whole file.
  explicit PerfDataFile(std::string path);

  const Features& features() const { return features_; }
  const SampleMethod& method() const { return recorded_.method; }
  // Empty unless no sample is of use.
  const std::string& blind_reason() const { return recorded_.blind_reason; }
  // Of all events, used or not.
  uint64_t sample_count() const { return sample_count_; }

  // Hands on the events in order of time, with build ids in their mappings.
  void read(const EventHandler& handler);

 private:
  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const;
  [[noreturn]] void refuse_damaged(const DamagedPerfData& damage) const;
  PerfBytes keep(MappedFile file);
  PerfBytes read_header(PerfBytes file);
  void scan_thread_files();
  void scan(PerfBytes records, bool expanded = false);
  void note_record(PerfRecord record, uint32_t type);
  bool to_event(PerfRecord record, Event& event);
  void release_pages_after(size_t bytes);

  std::string path_;
  std::vector<MappedFile> files_;
  Features features_;
  EventTable events_;
  RecordOrder order_;
  RecordedMethod recorded_;
  uint64_t sample_count_ = 0;
  size_t bytes_touched_ = 0;
};

}  // namespace contend::perf_data
