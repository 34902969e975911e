// Turns the kernel's perf records into events. Ring buffers and perf.data files hold the same ones.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <span>

#include "collectors/perf_format/data_source.hpp"
#include "collectors/perf_format/fields.hpp"
#include "model/events.hpp"

namespace contend {

// A whole record, header included.
using PerfRecord = std::span<const uint8_t>;

inline uint32_t type_of(PerfRecord record) { return Fields(record).next<uint32_t>(); }

// The value of sample_regs_user that asks for every register in Registers.
uint64_t general_register_mask();

// Reads the records of one event, whose attribute decides which fields they have. For one thread.
class RecordParser {
 public:
  // In a live ring, Linux can leave the flag for a build id set from another profiler's copy of the
  // same mapping record. A file may have build ids that perf put there afterwards.
  enum class Origin { File, Live };

  explicit RecordParser(const perf_event_attr& attr, Origin origin = Origin::File);

  // Whether records of this type can become events.
  static bool understands(uint32_t record_type);

  const perf_event_attr& attr() const { return attr_; }
  // Zero when the record has none.
  uint64_t time_of(PerfRecord record) const { return time_.read(record); }
  // The event that wrote the record. Zero without an ID or an IDENTIFIER.
  uint64_t id_of(PerfRecord record) const { return id_.read(record); }
  // False for a kind of record that says nothing of use. Throws for one too short for its fields.
  bool parse(PerfRecord record, Event& event) const;

 private:
  // Where a word lies, in bytes. Zero for nowhere.
  struct Place {
    size_t in_sample = 0;   // from the start
    size_t in_trailer = 0;  // of any other record, from the end

    uint64_t read(PerfRecord record) const {
      Fields fields(record);
      const bool sample = type_of(record) == PERF_RECORD_SAMPLE;
      if ((sample ? in_sample : in_trailer) == 0) return 0;
      if (!sample && record.size() < sizeof(perf_event_header) + in_trailer) Fields::throw_short();
      fields.take(sample ? in_sample : record.size() - in_trailer);
      return fields.next();
    }
  };

  Place place_of(uint64_t field, uint64_t fields_before, uint64_t fields_after) const;

  perf_event_attr attr_;
  bool has_build_ids_;
  bool has_kernel_state_;
  Place time_;
  Place id_;
  mutable DataSourceCache sources_;
};

}  // namespace contend
