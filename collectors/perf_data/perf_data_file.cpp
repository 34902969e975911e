#include "collectors/perf_data/perf_data_file.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "collectors/perf_data/decompressor.hpp"
#include "collectors/perf_data/file_format.hpp"

namespace contend::perf_data {
namespace {

constexpr size_t kResidentBytes = 8 << 20;

std::string header_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored) ? path + "/data" : path;
}

PerfBytes section_of(PerfBytes file, Section section, std::string_view what) {
  if (section.offset > file.size() || section.size > file.size() - section.offset) {
    throw DamagedPerfData(fmt::format(
        "it is truncated: it ends at byte {}, before the end of its {}", file.size(), what));
  }
  return file.subspan(section.offset, section.size);
}

void read_attrs(PerfBytes file, const FileHeader& header, EventTable& events) {
  if (header.attr_size <= sizeof(Section) || header.attrs.size == 0)
    throw DamagedPerfData("its header describes no event");
  uint64_t id_bytes = 0;
  for (Fields attrs(section_of(file, header.attrs, "events")); !attrs.rest().empty();) {
    const PerfBytes attr = attrs.take(header.attr_size - sizeof(Section));
    const PerfBytes ids = section_of(file, attrs.next<Section>(), "event ids");
    id_bytes += ids.size();
    if (id_bytes > file.size()) throw DamagedPerfData("the ids of its events overlap");
    events.add(attr, ids);
  }
}

void read_features(PerfBytes file, const FileHeader& header, Features& features) {
  Section entry{header.data.offset + header.data.size, sizeof(Section)};
  for (size_t feature = 0; feature < header.features.size() * 64; ++feature) {
    if ((header.features[feature / 64] >> feature % 64 & 1) == 0) continue;
    const auto section = Fields(section_of(file, entry, "header")).next<Section>();
    features.read(feature, section_of(file, section, "header"));
    entry.offset += sizeof(Section);
  }
}

// The bytes that follow a record without being counted in its size.
uint64_t payload_size(Fields body, uint32_t type) {
  if (type == kAuxtraceRecord) return body.next();
  return type == kTracingDataRecord ? body.next<uint32_t>() : 0;
}

// Losses can be stated twice: by the kernel as they happen, and by perf as totals without a time.
class LossTally {
 public:
  // False for a record that must not be handed on.
  bool add(perf_event_header header, const Event& event, uint64_t count) {
    if (header.type == PERF_RECORD_LOST) {
      announced_ += count;
      return true;
    }
    if ((header.misc & kDroppedByFilter) != 0) return false;
    if (event.time_ns == 0) total_ += count;
    return event.time_ns != 0;
  }
  uint64_t unannounced() const { return total_ - std::min(total_, announced_); }

 private:
  uint64_t announced_ = 0;
  uint64_t total_ = 0;
};

}  // namespace

bool is_perf_data(const std::string& path) {
  std::string magic(kMagic.size(), 0);
  std::error_code ignored;
  if (std::filesystem::is_regular_file(header_path(path), ignored))
    std::ifstream(header_path(path), std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == kMagic || magic == kOtherEndianMagic || magic == kFirstVersionMagic;
}

PerfDataFile::PerfDataFile(std::string path) : path_(std::move(path)) {
  try {
    scan(read_header(keep(MappedFile(header_path(path_)))));
    if (features_.is_folder) scan_thread_files();
    if (events_.all().empty()) throw DamagedPerfData("it is truncated: it describes no event");
  } catch (const DamagedPerfData& damage) {
    refuse_damaged(damage);
  }
  if (!features_.architecture.empty() && features_.architecture != "x86_64") {
    refuse(fmt::format("it was recorded on {}, and Contend reads only x86-64 samples",
                       features_.architecture),
           "Use perf c2c report for this file.");
  }
  recorded_ = choose_recorded_method(events_.all(), features_);
  for (const RecordedEvent& event : events_.all()) sample_count_ += event.samples;
}

void PerfDataFile::refuse(const std::string& cause, const std::string& remedy) const {
  throw Error("cannot read " + path_, cause, remedy);
}

void PerfDataFile::refuse_damaged(const DamagedPerfData& damage) const {
  refuse(damage.cause(), "The file is damaged or incomplete. Copy it again, or record it again.");
}

PerfBytes PerfDataFile::keep(MappedFile file) {
  return files_.emplace_back(std::move(file)).bytes();
}

// Returns the records.
PerfBytes PerfDataFile::read_header(PerfBytes file) {
  Fields start(section_of(file, {0, kPipeHeaderSize}, "header"));
  const std::string magic = Fields(start.take(kMagic.size())).text();
  if (magic == kOtherEndianMagic)
    refuse("it was recorded on a big-endian machine", "Use perf c2c report for this file.");
  if (magic != kMagic)
    refuse("it is not a perf.data file of version 2", "Record it with a current perf.");
  const uint64_t header_size = start.next();
  if (header_size == kPipeHeaderSize) return file.subspan(kPipeHeaderSize);
  if (header_size < sizeof(FileHeader)) throw DamagedPerfData("its header has an impossible size");

  const auto header = Fields(section_of(file, {0, header_size}, "header")).next<FileHeader>();
  if (header.data.size == 0) {
    refuse("it is incomplete: perf record is still writing it, or was killed",
           "Let perf record finish, or stop it with Ctrl-C.");
  }
  read_attrs(file, header, events_);
  const PerfBytes records = section_of(file, header.data, "samples");
  read_features(file, header, features_);
  return records;
}

void PerfDataFile::scan_thread_files() {
  const std::string stem = header_path(path_);
  std::error_code ignored;
  for (int index = 0;
       index == 0 || std::filesystem::exists(fmt::format("{}.{}", stem, index), ignored); ++index) {
    scan(keep(MappedFile(fmt::format("{}.{}", stem, index))));
  }
}

void PerfDataFile::scan(PerfBytes records, bool expanded) {
  std::optional<Decompressor> decompressor;
  for (Fields rest(records); !rest.rest().empty();) {
    const auto take = [&](uint64_t size) {
      if (size > rest.rest().size())
        throw DamagedPerfData("it is truncated in the middle of a record");
      return rest.take(size);
    };
    const uint8_t* const start = rest.rest().data();
    prefetch_beyond(rest.rest());
    const auto header = Fields(take(sizeof(perf_event_header))).next<perf_event_header>();
    if (header.size < sizeof(header) || header.type == 0 || header.type >= kRecordTypeLimit) {
      throw DamagedPerfData(fmt::format("it is corrupt: there is no record at byte {} of its data",
                                        start - records.data()));
    }
    Fields body(take(header.size - sizeof(header)));
    take(payload_size(body, header.type));
    if (header.type == kCompressedRecord || header.type == kAlignedCompressedRecord) {
      if (expanded) throw DamagedPerfData("its records are compressed twice");
      if (!decompressor) decompressor.emplace();
      decompressor->add(header.type == kCompressedRecord ? body.rest() : body.take(body.next()));
    } else {
      note_record({start, header.size}, header.type);
    }
    release_pages_after(header.size);
  }
  if (decompressor) scan(keep(decompressor->finish()), true);
}

void PerfDataFile::note_record(PerfRecord record, uint32_t type) {
  if (RecordParser::understands(type)) {
    RecordedEvent& writer = events_.writer_of(record);
    if (type == PERF_RECORD_SAMPLE) writer.note_sample(record);
    order_.add(record, writer.parser.time_of(record));
    return;
  }
  Fields body(record.subspan(sizeof(perf_event_header)));
  if (type == kAttrRecord) {
    const auto type_and_size = Fields(body).next<std::array<uint32_t, 2>>();
    const PerfBytes attr = body.take(type_and_size[1]);
    events_.add(attr, body.rest());
  } else if (type == kFeatureRecord) {
    const uint64_t feature = body.next();
    features_.read(feature, body.rest());
  } else if (type == kBuildIdRecord) {
    features_.read_build_ids(record);
  } else if (type == kAuxtraceInfoRecord && body.next<uint32_t>() == kArmSpeAuxtrace) {
    refuse("it holds Arm SPE packets, which Contend does not decode",
           "Use perf c2c report for this file.");
  }
}

void PerfDataFile::read(const EventHandler& handler) {
  Event event;
  LossTally losses;
  const auto time_of = [&](PerfRecord record) {
    return events_.writer_of(record).parser.time_of(record);
  };
  try {
    order_.merge(time_of, [&](PerfRecord record) {
      release_pages_after(record.size());
      if (!to_event(record, event)) return;
      const auto* lost = std::get_if<Lost>(&event.what);
      if (lost == nullptr ||
          losses.add(Fields(record).next<perf_event_header>(), event, lost->count))
        handler(event);
    });
  } catch (const DamagedPerfData& damage) {
    refuse_damaged(damage);
  }
  if (losses.unannounced() != 0)
    handler({.time_ns = event.time_ns, .what = Lost{losses.unannounced()}});
}

bool PerfDataFile::to_event(PerfRecord record, Event& event) {
  const RecordedEvent& writer = events_.writer_of(record);
  if (!writer.used && type_of(record) == PERF_RECORD_SAMPLE) return false;
  if (!writer.parser.parse(record, event)) return false;
  if (auto* mapped = std::get_if<Mapped>(&event.what)) {
    if (event.pid < 0) return false;  // the kernel and its modules
    const auto found = features_.build_id_of_path.find(mapped->mapping.path);
    if (mapped->mapping.build_id.empty() && found != features_.build_id_of_path.end())
      mapped->mapping.build_id = found->second;
  }
  return true;
}

void PerfDataFile::release_pages_after(size_t bytes) {
  bytes_touched_ += bytes;
  if (bytes_touched_ < kResidentBytes) return;
  bytes_touched_ = 0;
  for (const MappedFile& file : files_) file.release_pages();
}

}  // namespace contend::perf_data
