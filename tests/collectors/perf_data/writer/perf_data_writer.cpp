// This spells the format out afresh, so that a mistake in the reader's constants cannot hide.
#include "tests/collectors/perf_data/writer/perf_data_writer.hpp"

#include <sys/mman.h>

#include <stdexcept>

namespace contend::test {
namespace {

constexpr uint64_t kHeaderBytes = 104;
constexpr uint64_t kAttrBytes = sizeof(perf_event_attr) + 16;
constexpr uint64_t kFirstId = 500;

std::string packed(auto... values) {
  std::string bytes;
  bytes.reserve((sizeof(values) + ...));
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
  return bytes;
}

std::string zero_padded(std::string text) {
  text.resize(text.size() / 8 * 8 + 8);
  return text;
}

std::string header_string(const std::string& text) {
  return packed(uint32_t(zero_padded(text).size())) + zero_padded(text);
}

std::string with_header(uint32_t type, uint16_t misc, const std::string& body) {
  return packed(type, misc, uint16_t(body.size() + 8)) + body;
}

// What follows every record but a sample: thread, time, id and CPU.
std::string id_trailer(int pid, int tid, uint64_t time_ns) {
  return packed(pid, tid, time_ns, time_ns == 0 ? 0 : kFirstId, uint64_t{0});
}

}  // namespace

PerfDataWriter::PerfDataWriter(const std::string& path, WrittenMachine machine)
    : file_(path, std::ios::binary),
      machine_(std::move(machine)),
      data_offset_(kHeaderBytes + attrs().size() * (8 + kAttrBytes)) {
  file_.seekp(std::streamoff(data_offset_));
}

// As perf c2c record sets them.
std::vector<perf_event_attr> PerfDataWriter::attrs() const {
  perf_event_attr attr{.type = PERF_TYPE_RAW, .size = sizeof(attr)};
  attr.sample_freq = 4000;
  attr.freq = attr.sample_id_all = attr.mmap_data = 1;
  attr.read_format = PERF_FORMAT_ID;
  attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
                     PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT |
                     PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR;
  if (machine_.ibs) {
    attr.type = 11;
    return {attr};
  }
  attr.precise_ip = 3;
  perf_event_attr stores = attr;
  stores.config = 0x82d0;
  attr.config = 0x01cd;
  attr.config1 = 30;
  return {attr, stores};
}

void PerfDataWriter::name_thread(int pid, int tid, const std::string& name, uint64_t time_ns) {
  record(PERF_RECORD_COMM, 0, packed(pid, tid) + zero_padded(name) + id_trailer(pid, tid, time_ns));
}

void PerfDataWriter::map(int pid, const Mapping& mapping, uint64_t time_ns) {
  const uint16_t misc =
      PERF_RECORD_MISC_USER | (mapping.executable ? 0 : PERF_RECORD_MISC_MMAP_DATA);
  const uint32_t protection = PROT_READ | (mapping.executable ? PROT_EXEC : PROT_WRITE);
  record(PERF_RECORD_MMAP2, misc,
         packed(pid, pid, mapping.start, mapping.end - mapping.start, mapping.file_offset,
                uint32_t{8}, uint32_t{1}, mapping.inode, uint64_t{0}, protection,
                uint32_t(mapping.shared ? MAP_SHARED : MAP_PRIVATE)) +
             zero_padded(mapping.path) + id_trailer(pid, pid, time_ns));
  if (mapping.build_id.empty()) return;
  std::string id(24, 0);
  id[20] = char(mapping.build_id.size() / 2);
  for (int i = 0; i < id[20]; ++i)
    id[i] = char(std::stoi(mapping.build_id.substr(2 * i, 2), nullptr, 16));
  build_ids_ +=
      with_header(0, PERF_RECORD_MISC_USER | 1U << 15, packed(-1) + id + zero_padded(mapping.path));
}

void PerfDataWriter::sample(const WrittenSample& sample) {
  const bool second_event = !machine_.ibs && (sample.source & PERF_MEM_S(OP, STORE)) != 0;
  const uint16_t mode = int64_t(sample.ip) < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
  constexpr uint64_t kPeriod = 1000;
  record(PERF_RECORD_SAMPLE, mode | PERF_RECORD_MISC_EXACT_IP,
         packed(sample.ip, sample.pid, sample.tid, sample.time_ns, sample.address,
                kFirstId + second_event, uint64_t(sample.cpu), kPeriod,
                uint64_t{sample.latency_cycles}, sample.source, uint64_t{0}));
}

void PerfDataWriter::lose(uint32_t record_type, uint64_t count, uint64_t time_ns) {
  record(record_type, 0,
         (record_type == PERF_RECORD_LOST ? packed(kFirstId, count) : packed(count)) +
             id_trailer(0, 0, time_ns));
}

void PerfDataWriter::finish_round() { record(68, 0, ""); }

void PerfDataWriter::record(uint32_t type, uint16_t misc, const std::string& body) {
  file_ << with_header(type, misc, body);
}

std::map<int, std::string> PerfDataWriter::features() const {
  std::string nodes = packed(uint32_t(machine_.nodes.size()));
  for (uint32_t node = 0; node < machine_.nodes.size(); ++node)
    nodes +=
        packed(node, uint64_t{1} << 24, uint64_t{1} << 23) + header_string(machine_.nodes[node]);
  std::map<int, std::string> features = {{6, header_string(machine_.architecture)},
                                         {7, packed(machine_.cpus, machine_.cpus)},
                                         {9, header_string(machine_.cpu_id)},
                                         {14, nodes}};
  if (!build_ids_.empty()) features[2] = build_ids_;
  return features;
}

void PerfDataWriter::finish() {
  const uint64_t data_end = file_.tellp();
  const auto sections = features();
  uint64_t offset = data_end + 16 * sections.size();
  std::array<uint64_t, 4> present{};
  for (const auto& [feature, bytes] : sections) {
    present[0] |= uint64_t{1} << feature;
    file_ << packed(offset, bytes.size());
    offset += bytes.size();
  }
  for (const auto& [feature, bytes] : sections) file_ << bytes;

  const auto events = attrs();
  file_.seekp(0);
  file_ << "PERFILE2"
        << packed(kHeaderBytes, kAttrBytes, kHeaderBytes + 8 * events.size(),
                  kAttrBytes * events.size(), data_offset_, data_end - data_offset_, uint64_t{0},
                  uint64_t{0}, present);
  for (uint64_t i = 0; i < events.size(); ++i) file_ << packed(kFirstId + i);
  for (uint64_t i = 0; i < events.size(); ++i)
    file_ << packed(events[i], kHeaderBytes + 8 * i, uint64_t{8});
  file_.close();
  if (!file_) throw std::runtime_error("cannot write the perf.data file");
}

}  // namespace contend::test
