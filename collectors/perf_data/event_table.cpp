#include "collectors/perf_data/event_table.hpp"

namespace contend::perf_data {

void RecordedEvent::inspect(PerfRecord record) {
  if ((parser.attr().sample_type & PERF_SAMPLE_DATA_SRC) == 0) return;
  Event event;
  parser.parse(record, event);
  const auto* sample = std::get_if<Sample>(&event.what);
  if (sample == nullptr || !sample->hardware || sample->hardware->address == 0) return;
  has_addresses = true;
  has_load_levels |= !sample->hardware->is_store && sample->hardware->level != MemoryLevel::Unknown;
}

void EventTable::add(PerfBytes attr, PerfBytes ids) {
  if (attr.size() < PERF_ATTR_SIZE_VER0)
    throw DamagedPerfData("an event's description is too short");
  constexpr size_t kMostEvents = 10'000;
  if (events_.size() >= kMostEvents) throw DamagedPerfData("it describes over 10,000 events");
  // The structure has grown over the years, always at its end.
  perf_event_attr known{};
  std::memcpy(&known, attr.data(), std::min(attr.size(), sizeof(known)));
  for (Fields fields(ids); !fields.rest().empty();) index_of_id_[fields.next()] = events_.size();
  events_.push_back({RecordParser(known)});
}

void EventTable::throw_no_event() {
  throw DamagedPerfData("it has records but describes no event");
}

size_t EventTable::look_up(uint64_t id, PerfRecord record, Recent& recent) const {
  if (const auto found = index_of_id_.find(id); found != index_of_id_.end()) {
    recent = {id, found->second};
    return found->second;
  }
  // The records that perf makes up have no id, and are laid out as the first event's.
  if (id != 0 && type_of(record) == PERF_RECORD_SAMPLE)
    throw DamagedPerfData("a sample belongs to none of its events");
  return 0;
}

}  // namespace contend::perf_data
