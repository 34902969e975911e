#include "symbols/jvm/java_code.hpp"

#include <algorithm>
#include <cstring>

#include "symbols/dwarf/library_code.hpp"

namespace contend::jvm {
namespace {

constexpr int kMethodEntry = -1;  // HotSpot's bytecode index for a synchronized method's own lock
constexpr uint8_t kMonitorEnter = 0xc2;

std::string symbol_text(const VmMemory& vm, uint64_t symbol) {
  const auto bytes =
      vm.bytes(symbol + vm.offset("Symbol::_body"), vm.field<uint16_t>(symbol, "Symbol::_length"));
  return {bytes.begin(), bytes.end()};
}

// Where a compiled method keeps the records that say which Java code each call belongs to.
struct DebugTables {
  uint64_t code = 0;
  uint64_t calls = 0;  // PcDesc records
  uint64_t calls_end = 0;
  uint64_t scopes = 0;
  uint64_t methods = 0;
};

// JDK 11 to 22 keep them inside the nmethod, and JDK 25 beside it.
DebugTables debug_tables(const VmMemory& vm, uint64_t nmethod) {
  const auto number = [&](const char* field) { return vm.field<uint32_t>(nmethod, field); };
  if (vm.has("CompiledMethod::_scopes_data_begin")) {
    return {vm.field(nmethod, "CodeBlob::_code_begin"),
            nmethod + number("nmethod::_scopes_pcs_offset"),
            nmethod + number("nmethod::_dependencies_offset"),
            vm.field(nmethod, "CompiledMethod::_scopes_data_begin"),
            nmethod + number("nmethod::_metadata_offset")};
  }
  if (!vm.has("CodeBlob::_mutable_data")) return {};
  const uint64_t fixed = vm.field(nmethod, "nmethod::_immutable_data");
  const uint64_t scopes = fixed + number("nmethod::_scopes_data_offset");
  return {nmethod + number("CodeBlob::_code_offset"), fixed + number("nmethod::_scopes_pcs_offset"),
          scopes, scopes,
          vm.field(nmethod, "CodeBlob::_mutable_data") + number("CodeBlob::_relocation_size")};
}

// Each call's scope record, nearest to the address first.
std::vector<std::pair<uint64_t, uint32_t>> calls_by_distance(const VmMemory& vm,
                                                             const DebugTables& tables,
                                                             uint64_t address) {
  const std::vector<uint8_t> records = vm.bytes(tables.calls, tables.calls_end - tables.calls);
  const uint64_t stride = vm.size_of("PcDesc");
  std::vector<std::pair<uint64_t, uint32_t>> calls;
  struct {
    int32_t pc_offset;
    uint32_t scope;
  } call{};
  for (size_t at = 0; stride >= sizeof(call) && stride <= records.size() - at; at += stride) {
    std::memcpy(&call, &records[at], sizeof(call));
    if (call.scope != 0)
      calls.emplace_back(std::abs(int64_t(address - tables.code) - call.pc_offset), call.scope);
  }
  std::ranges::sort(calls);
  return calls;
}

}  // namespace

std::vector<std::pair<int, int>> JavaCode::line_table(uint64_t const_method,
                                                      uint64_t after_bytecodes) const {
  constexpr uint8_t kHasLines = 1;
  constexpr uint8_t kLongPair = 0xff;
  const char* flags =
      vm_.has("ConstMethod::_flags") ? "ConstMethod::_flags" : "ConstMethod::_flags._flags";
  if ((vm_.field<uint8_t>(const_method, flags) & kHasLines) == 0) return {};
  const uint64_t end = const_method + 8 * uint64_t{vm_.field<uint32_t>(
                                              const_method, "ConstMethod::_constMethod_size")};
  const std::vector<uint8_t> bytes = vm_.bytes(after_bytecodes, end - after_bytecodes);
  CompressedStream stream(bytes, version_);
  std::vector<std::pair<int, int>> lines;
  uint32_t index = 0, line = 0;
  while (const uint8_t step = stream.next_byte()) {
    index += step == kLongPair ? stream.next_signed() : step >> 3;
    line += step == kLongPair ? stream.next_signed() : step & 7;
    lines.emplace_back(index, line);
  }
  std::ranges::sort(lines);
  return lines;
}

const JavaCode::Method& JavaCode::method_at(uint64_t address) {
  const auto [entry, added] = methods_.try_emplace(address);
  Method& method = entry->second;
  if (!added) return method;
  const uint64_t constant = vm_.field(address, "Method::_constMethod");
  const uint64_t pool = vm_.field(constant, "ConstMethod::_constants");
  const uint64_t holder = vm_.field(pool, "ConstantPool::_pool_holder");
  const auto pool_text = [&](uint16_t index) {
    return index == 0
               ? ""
               : symbol_text(vm_, vm_.at<uint64_t>(pool + vm_.size_of("ConstantPool") + 8 * index));
  };
  std::string type = symbol_text(vm_, vm_.field(holder, "Klass::_name"));
  const std::string name = pool_text(vm_.field<uint16_t>(constant, "ConstMethod::_name_index"));
  if (type.empty() || name.empty()) return method;
  std::ranges::replace(type, '/', '.');
  // A lambda's class is the JVM's work, and its name ends in an address that differs in each run.
  const size_t lambda = type.find("$$Lambda");
  if (lambda != type.npos) type = type.substr(0, lambda) + "$$Lambda";
  method.frame = {
      .function = type + "." + name,
      .file = pool_text(vm_.field<uint16_t>(pool, "ConstantPool::_source_file_name_index")),
      .module = "[jit]",
      .library = lambda != type.npos || symbols::is_library_jit_function(type)};
  method.bytecodes = constant + vm_.size_of("ConstMethod");
  method.lines = line_table(
      constant, method.bytecodes + vm_.field<uint16_t>(constant, "ConstMethod::_code_size"));
  return method;
}

Frame JavaCode::frame_of(Scope scope) {
  const Method& method = method_at(scope.method);
  Frame frame = method.frame;
  for (const auto& [index, line] : method.lines) {
    if (index <= std::max(scope.bytecode_index, 0)) frame.line = line;
  }
  if (frame.line == 0) frame.file.clear();
  return frame;
}

std::optional<Frame> JavaCode::interpreted_frame(uint64_t method, uint64_t bytecode_address) {
  Frame frame = frame_of({method, int(bytecode_address - method_at(method).bytecodes)});
  return frame.function.empty() ? std::nullopt : std::optional(std::move(frame));
}

// A code heap has a byte for each segment, which says how many to step back towards the block's
// start.
uint64_t JavaCode::blob_at(uint64_t address) const {
  constexpr int kMostHeaps = 8;
  constexpr int kMostSteps = 1 << 14;
  constexpr uint8_t kFreeSegment = 0xff;
  const uint64_t list = vm_.field(0, "CodeCache::_heaps");
  const int heaps = vm_.at<int32_t>(list + vm_.offset("GrowableArrayBase::_len"));
  for (int index = 0; index < std::min(heaps, kMostHeaps); ++index) {
    const auto heap = vm_.at<uint64_t>(vm_.field(list, "GrowableArray<int>::_data") + 8 * index);
    const uint64_t space = heap + vm_.offset("CodeHeap::_memory");
    const uint64_t low = vm_.field(space, "VirtualSpace::_low");
    if (address < low || address >= vm_.field(space, "VirtualSpace::_high")) continue;
    const uint32_t shift = vm_.field<uint32_t>(heap, "CodeHeap::_log2_segment_size") % 64;
    const uint64_t map = vm_.field(heap + vm_.offset("CodeHeap::_segmap"), "VirtualSpace::_low");
    uint64_t segment = (address - low) >> shift;
    for (int steps = 0; steps < kMostSteps; ++steps) {
      const auto back = vm_.at<uint8_t>(map + segment);
      if (back == 0) return low + (segment << shift) + vm_.size_of("HeapBlock");
      if (back == kFreeSegment) break;
      segment -= back;
    }
  }
  return 0;
}

bool JavaCode::enters_monitor(Scope scope) {
  return scope.bytecode_index == kMethodEntry ||
         vm_.at<uint8_t>(method_at(scope.method).bytecodes + scope.bytecode_index) == kMonitorEnter;
}

// The call that releases a monitor has no record. The nearest that takes one stands in for it.
std::vector<JavaCode::Scope> JavaCode::scopes_at(uint64_t nmethod, uint64_t return_address) {
  constexpr size_t kDeepestInlining = 64;
  const DebugTables tables = debug_tables(vm_, nmethod);
  for (const auto& [distance, first] : calls_by_distance(vm_, tables, return_address)) {
    std::vector<Scope> scopes;
    for (uint32_t record = first; record != 0 && scopes.size() < kDeepestInlining;) {
      const std::vector<uint8_t> bytes = vm_.bytes(tables.scopes + record, 15);
      CompressedStream stream(bytes, version_);
      record = stream.next_unsigned();
      const auto method =
          vm_.at<uint64_t>(tables.methods + 8 * (uint64_t{stream.next_unsigned()} - 1));
      scopes.push_back({method, int(stream.next_unsigned() + kMethodEntry)});
      if (distance > 0 && scopes.size() == 1 && !enters_monitor(scopes[0])) break;
    }
    if (distance == 0 || enters_monitor(scopes[0])) return scopes;
  }
  const char* field = vm_.has("nmethod::_method") ? "nmethod::_method" : "CompiledMethod::_method";
  return {{vm_.field(nmethod, field), 0}};
}

const CodePlace& JavaCode::place_at(uint64_t return_address) {
  const auto [entry, added] = places_.try_emplace(return_address);
  CodePlace& place = entry->second;
  const uint64_t blob = added ? blob_at(return_address) : 0;
  if (blob == 0) return place;
  const std::string name = vm_.text(vm_.field(blob, "CodeBlob::_name"));
  place.interpreted = name == "Interpreter";
  place.frame_bytes = 8 * uint64_t(std::max(0, vm_.field<int32_t>(blob, "CodeBlob::_frame_size")));
  if (!name.ends_with("nmethod")) {
    place.frames = {{.function = name, .module = "[jit]", .library = true}};
    return place;
  }
  for (const Scope scope : scopes_at(blob, return_address)) {
    place.frames.push_back(frame_of(scope));
    place.frames.back().inlined = true;
  }
  place.frames.back().inlined = false;
  if (std::ranges::count(place.frames, "", &Frame::function) > 0) place = {};
  return place;
}

void JavaCode::forget() {
  if (vm_.version() == 0) return;
  places_.clear();
  methods_.clear();
}

}  // namespace contend::jvm
