#include "collectors/perf_format/record_parser.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <bit>
#include <utility>

#include "bpf/kernel_records.h"

namespace contend {
namespace {

// The DWARF number of each x86-64 register in perf's order (asm/perf_regs.h). Flags and segments
// have none here.
constexpr std::array<int, 24> kDwarfNumbers = {0,  3,  2,  1,  4, 5, 6,  7,  16, -1, -1, -1,
                                               -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15};

constexpr size_t kFlagsIndex = 9;

// PERF_SAMPLE_BRANCH_COUNTERS, from Linux 6.8.
constexpr uint64_t kBranchCounters = 1U << 19;

int count_of(uint64_t sample_type, uint64_t fields) { return std::popcount(sample_type & fields); }

constexpr uint64_t kAfterId = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
constexpr uint64_t kAfterTime = kAfterId | PERF_SAMPLE_ID;
constexpr uint64_t kBeforeTime = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;

void skip_read_values(Fields& fields, uint64_t format) {
  const uint64_t members = (format & PERF_FORMAT_GROUP) != 0 ? fields.next() : 1;
  fields.skip_words(
      count_of(format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  fields.take(members,
              sizeof(uint64_t) * (1 + count_of(format, PERF_FORMAT_ID | PERF_FORMAT_LOST)));
}

struct VariableFields {
  PerfBytes calls;
  PerfBytes raw;
};

VariableFields read_variable_fields(Fields& fields, const perf_event_attr& attr) {
  VariableFields found;
  if ((attr.sample_type & PERF_SAMPLE_READ) != 0) skip_read_values(fields, attr.read_format);
  if ((attr.sample_type & PERF_SAMPLE_CALLCHAIN) != 0)
    found.calls = fields.take(fields.next(), sizeof(uint64_t));
  if ((attr.sample_type & PERF_SAMPLE_RAW) != 0) found.raw = fields.take(fields.next<uint32_t>());
  if ((attr.sample_type & PERF_SAMPLE_BRANCH_STACK) != 0) {
    const uint64_t branches = fields.next();
    fields.skip_words(count_of(attr.branch_sample_type, PERF_SAMPLE_BRANCH_HW_INDEX));
    fields.take(branches, sizeof(perf_branch_entry));
    if ((attr.branch_sample_type & kBranchCounters) != 0) fields.skip_words(branches);
  }
  return found;
}

// Returns their ABI.
uint64_t read_registers(Fields& fields, uint64_t mask, Registers& registers) {
  const uint64_t abi = fields.next();
  if (abi == PERF_SAMPLE_REGS_ABI_NONE) return abi;
  for (; mask != 0; mask &= mask - 1) {
    const size_t index = std::countr_zero(mask);
    const uint64_t value = fields.next();
    if (index == kFlagsIndex) registers.flags = uint32_t(value);
    if (abi == PERF_SAMPLE_REGS_ABI_64 && index < kDwarfNumbers.size() &&
        kDwarfNumbers[index] >= 0) {
      registers.set(kDwarfNumbers[index], value);
    }
  }
  return abi;
}

PerfRecord read_stack(Fields& fields) {
  const PerfRecord reserved = fields.take(fields.next());
  return reserved.empty() ? reserved : reserved.first(std::min(fields.next(), reserved.size()));
}

void read_thread(Fields& fields, Event& event) {
  event.pid = fields.next<int32_t>();
  event.tid = fields.next<int32_t>();
}

// Adds to a sample of a CPU's timer, or turns it into the wait that eBPF wrote it for.
void parse_kernel_state(Fields& fields, const perf_event_attr& attr, const VariableFields& variable,
                        KernelState& state, Event& event) {
  read_registers(fields, attr.sample_regs_intr, state.registers);
  for (Fields calls(variable.calls); !calls.rest().empty();) {
    if (const uint64_t address = calls.next(); address < PERF_CONTEXT_MAX)
      state.calls.push_back(address);
  }
  if (state.calls.empty()) state.calls.push_back(state.registers.ip());
  if (variable.raw.size() < sizeof(kernel_wait_record)) return;
  const auto wait = Fields(variable.raw).next<kernel_wait_record>();
  event.what = KernelWait{wait.lock, wait.wait_ns, double(wait.weight_ns) / double(wait.size_ns),
                          std::move(state)};
}

void parse_sample(Fields fields, const perf_event_attr& attr, DataSourceCache& sources,
                  uint16_t misc, bool with_kernel_state, Event& event) {
  const auto has = [&](uint64_t field) { return (attr.sample_type & field) != 0; };
  const auto word = [&](uint64_t field) { return has(field) ? fields.next() : 0; };
  Sample& sample = event.what.emplace<Sample>();
  sample.in_kernel = (misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
  word(PERF_SAMPLE_IDENTIFIER);
  const uint64_t ip = word(PERF_SAMPLE_IP);
  if (has(PERF_SAMPLE_TID)) read_thread(fields, event);
  event.time_ns = word(PERF_SAMPLE_TIME);
  const uint64_t address = word(PERF_SAMPLE_ADDR);
  word(PERF_SAMPLE_ID);
  word(PERF_SAMPLE_STREAM_ID);
  if (has(PERF_SAMPLE_CPU)) sample.cpu = int32_t(fields.next());
  word(PERF_SAMPLE_PERIOD);
  const VariableFields variable = read_variable_fields(fields, attr);
  if (has(PERF_SAMPLE_REGS_USER)) {
    const uint64_t abi = read_registers(fields, attr.sample_regs_user, sample.state.registers);
    sample.in_32_bit_code = abi == PERF_SAMPLE_REGS_ABI_32 && !sample.in_kernel;
  }
  if (has(PERF_SAMPLE_STACK_USER)) sample.state.stack = read_stack(fields);
  // The user registers of a sample in the kernel belong to another instruction.
  if (sample.in_kernel) sample.kernel = {.user = std::exchange(sample.state, {})};
  sample.state.registers.set(Registers::kInstructionPointer, ip);
  if (sample.kernel && with_kernel_state)
    return parse_kernel_state(fields, attr, variable, *sample.kernel, event);
  // Both forms of the weight keep the latency in their low half.
  const auto latency = uint32_t(word(PERF_SAMPLE_WEIGHT_TYPE));
  if (has(PERF_SAMPLE_DATA_SRC)) sample.hardware = sources.decode(fields.next());
  sample.precise = sample.hardware || (misc & PERF_RECORD_MISC_EXACT_IP) != 0;
  if (sample.hardware) {
    sample.hardware->address = address;
    sample.hardware->latency_cycles = latency;
  }
  if (attr.type == PERF_TYPE_BREAKPOINT) event.what = WatchHit{sample.cpu, address, sample.state};
}

Mapping parse_mapping(Fields& fields, const perf_event_header& header, bool has_build_ids) {
  Mapping mapping;
  mapping.start = fields.next();
  mapping.end = mapping.start + fields.next();
  mapping.file_offset = fields.next();
  mapping.executable = (header.misc & PERF_RECORD_MISC_MMAP_DATA) == 0;
  if (header.type == PERF_RECORD_MMAP2) {
    Fields identity(fields.take(24));
    if (has_build_ids && (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
      const size_t size = identity.take(4)[0];
      // An impossible size costs only the id.
      if (size <= identity.rest().size())
        mapping.build_id = fmt::format("{:02x}", fmt::join(identity.take(size), ""));
    } else {
      const auto major = identity.next<uint32_t>();
      mapping.device = makedev(major, identity.next<uint32_t>());
      mapping.inode = identity.next();
    }
    fields.next<uint32_t>();  // the protection, which perf leaves out of records that it makes up
    mapping.shared = (fields.next<uint32_t>() & MAP_SHARED) != 0;
  }
  mapping.path = fields.text();
  return mapping;
}

Forked parse_task(Fields& fields, Event& event) {
  Forked forked;
  event.pid = fields.next<int32_t>();
  forked.parent_pid = fields.next<int32_t>();
  event.tid = fields.next<int32_t>();
  forked.parent_tid = fields.next<int32_t>();
  return forked;
}

}  // namespace

uint64_t general_register_mask() {
  uint64_t mask = uint64_t{1} << kFlagsIndex;
  for (size_t i = 0; i < kDwarfNumbers.size(); ++i) mask |= uint64_t(kDwarfNumbers[i] >= 0) << i;
  return mask;
}

bool RecordParser::understands(uint32_t record_type) {
  switch (record_type) {
    case PERF_RECORD_SAMPLE:
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
    case PERF_RECORD_THROTTLE: return true;
    default: return false;
  }
}

RecordParser::RecordParser(const perf_event_attr& attr, Origin origin)
    : attr_(attr),
      has_build_ids_(origin == Origin::File || attr.build_id),
      has_kernel_state_(origin == Origin::Live && attr.sample_regs_intr != 0),
      time_(place_of(PERF_SAMPLE_TIME, kBeforeTime, kAfterTime)),
      id_((attr.sample_type & PERF_SAMPLE_IDENTIFIER) != 0
              ? place_of(PERF_SAMPLE_IDENTIFIER, 0, 0)
              : place_of(PERF_SAMPLE_ID, kBeforeTime | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
                         kAfterId)) {}

RecordParser::Place RecordParser::place_of(uint64_t field, uint64_t fields_before,
                                           uint64_t fields_after) const {
  const auto bytes = [&](uint64_t fields) {
    return sizeof(uint64_t) * (1 + count_of(attr_.sample_type, fields));
  };
  if ((attr_.sample_type & field) == 0) return {};
  return {bytes(fields_before), attr_.sample_id_all ? bytes(fields_after) : 0};
}

bool RecordParser::parse(PerfRecord record, Event& event) const {
  Fields fields(record);
  const auto header = fields.next<perf_event_header>();
  event.pid = event.tid = 0;
  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      parse_sample(fields, attr_, sources_, header.misc, has_kernel_state_, event);
      return true;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      read_thread(fields, event);
      event.what = Mapped{parse_mapping(fields, header, has_build_ids_)};
      break;
    case PERF_RECORD_COMM:
      read_thread(fields, event);
      event.what = Renamed{fields.text(), (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0};
      break;
    case PERF_RECORD_FORK: {
      Forked& forked = event.what.emplace<Forked>(parse_task(fields, event));
      // perf makes up such a fork for each process that it finds running, which inherits nothing.
      if ((header.misc & PERF_RECORD_MISC_FORK_EXEC) != 0 && forked.parent_pid != event.pid)
        forked = {};
      break;
    }
    case PERF_RECORD_EXIT:
      parse_task(fields, event);
      event.what = Exited{};
      break;
    case PERF_RECORD_SWITCH_CPU_WIDE: fields.skip_words(1); [[fallthrough]];
    case PERF_RECORD_SWITCH:
      if (!attr_.sample_id_all || (attr_.sample_type & PERF_SAMPLE_TID) == 0) return false;
      read_thread(fields, event);
      event.what = Switched{.running = (header.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0,
                            .preempted = (header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0};
      break;
    case PERF_RECORD_LOST: fields.skip_words(1); [[fallthrough]];
    case PERF_RECORD_LOST_SAMPLES:
      event.what =
          Lost{.count = fields.next(), .hardware = (attr_.sample_type & PERF_SAMPLE_DATA_SRC) != 0};
      break;
    case PERF_RECORD_THROTTLE: event.what = Throttled{}; break;
    default: return false;
  }
  event.time_ns = time_of(record);
  return true;
}

}  // namespace contend
