// Turns the kernel's perf records into events. Ring buffers and perf.data files hold the same ones.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <span>

#include "analysis/model/events.hpp"

namespace contend {

// A whole record, header included.
using PerfRecord = std::span<const uint8_t>;

// The value of sample_regs_user that asks for every register in Registers.
uint64_t general_register_mask();

// Reads the records of one event, whose attribute decides which fields they have.
class RecordParser {
 public:
  explicit RecordParser(const perf_event_attr& attr) : attr_(attr) {}

  // Whether records of this type can become events.
  static bool understands(uint32_t record_type);

  const perf_event_attr& attr() const { return attr_; }
  // Zero when the record has none.
  uint64_t time_of(PerfRecord record) const;
  // The event that wrote the record, when it carries an ID or an IDENTIFIER.
  std::optional<uint64_t> id_of(PerfRecord record) const;
  // False for a kind of record that says nothing of use. Throws for one too short for its fields.
  bool parse(PerfRecord record, Event& event) const;

 private:
  perf_event_attr attr_;
};

}  // namespace contend
