#include "symbols/jvm/bytecodes.hpp"

#include <algorithm>
#include <array>

#include "symbols/jvm/java_types.hpp"

namespace contend::jvm {
namespace {

using Kind = MemoryUse::Kind;

// The opcodes after the previous entry's, up to `last`.
struct OpcodeRange {
  uint8_t last;
  uint8_t length;  // 0 where the operands decide
  std::optional<Kind> kind;
  bool writes = false;
};

// Chapter 6 of the JVM specification and, from 203 on, the faster forms into which HotSpot rewrites
// bytecodes. One of those that stands for two leaves the second in place.
constexpr uint8_t kIncrement = 132, kTableSwitch = 170, kWide = 196;
// clang-format off
constexpr auto kOpcodes = std::to_array<OpcodeRange>({
    {15, 1}, {16, 2}, {17, 3}, {18, 2}, {20, 3}, {25, 2}, {45, 1}, {53, 1, Kind::Element},
    {58, 2}, {78, 1}, {86, 1, Kind::Element, true}, {131, 1}, {kIncrement, 3}, {152, 1}, {168, 3},
    {169, 2}, {171, 0}, {177, 1},
    {178, 3, Kind::Field}, {179, 3, Kind::Field, true}, {180, 3, Kind::Field},
    {181, 3, Kind::Field, true}, {184, 3, Kind::Call}, {185, 5, Kind::Call}, {186, 5}, {187, 3},
    {188, 2}, {189, 3}, {191, 1}, {193, 3, Kind::TypeCheck}, {195, 1, Kind::Monitor}, {kWide, 0},
    {197, 4}, {199, 3}, {201, 5}, {202, 1}, {210, 3, Kind::Field}, {219, 3, Kind::Field, true},
    {223, 1}, {226, 2}, {227, 3, Kind::Call}, {229, 0}, {230, 2}, {231, 3}, {232, 1},
    {233, 3, Kind::Call}, {234, 3, Kind::Field}, {235, 3, Kind::Field, true}, {236, 1}, {237, 2},
    {255, 1}});
// clang-format on

uint64_t variable_length(std::span<const uint8_t> code, size_t at) {
  const auto byte = [&](size_t index) { return index < code.size() ? code[index] : 0U; };
  const auto word = [&](size_t index) {
    return byte(index) << 24 | byte(index + 1) << 16 | byte(index + 2) << 8 | byte(index + 3);
  };
  if (code[at] == kWide) return byte(at + 1) == kIncrement ? 6 : 4;
  const size_t table = (at + 4) / 4 * 4;
  if (code[at] == kTableSwitch)
    return table - at + 16 + 4 * uint64_t{word(table + 8) - word(table + 4)};
  return table - at + 8 + 8 * uint64_t{word(table + 4)};
}

// Linking has replaced the operand by an index into a cache, whose entry remembers the constant.
uint16_t constant_index(const VmMemory& vm, uint64_t pool, Kind kind, uint64_t operand) {
  const uint64_t cache = vm.field(pool, "ConstantPool::_cache");
  if (vm.has("ConstantPoolCacheEntry::_indices") &&
      (kind == Kind::Call || !vm.has("ResolvedFieldEntry"))) {
    return vm.field<uint16_t>(
        cache + vm.size_of("ConstantPoolCache") + operand * vm.size_of("ConstantPoolCacheEntry"),
        "ConstantPoolCacheEntry::_indices");
  }
  const std::string entry = kind == Kind::Call ? "ResolvedMethodEntry" : "ResolvedFieldEntry";
  const uint64_t array =
      vm.field(cache, kind == Kind::Call ? "ConstantPoolCache::_resolved_method_entries"
                                         : "ConstantPoolCache::_resolved_field_entries");
  return vm.field<uint16_t>(
      array + vm.offset("Array<" + entry + ">::_data") + operand * vm.size_of(entry),
      entry + "::_cpool_index");
}

// Each of these constants is two 16-bit indices.
void name_member(const VmMemory& vm, uint64_t pool, uint16_t index, MemoryUse& use) {
  const uint64_t member = vm.constant(pool, index);
  const uint64_t owner = vm.constant(pool, uint16_t(member));
  const uint64_t name_and_type = vm.constant(pool, uint16_t(member >> 16));
  use.owner = class_name(vm.symbol(vm.constant(pool, uint16_t(owner >> 16))));
  use.name_symbol = vm.constant(pool, uint16_t(name_and_type));
  use.name = vm.symbol(use.name_symbol);
  use.signature_symbol = vm.constant(pool, uint16_t(name_and_type >> 16));
  use.owner_klass = vm.at(vm.field(pool, "ConstantPool::_resolved_klasses") +
                          vm.offset("Array<Klass*>::_data") + 8 * uint64_t{uint16_t(owner)});
}

}  // namespace

const std::vector<MemoryUse>& uses_in(JavaMethod& method, const VmMemory& vm) {
  constexpr size_t kMostUses = 512;
  if (method.uses) return *method.uses;
  std::vector<MemoryUse>& uses = method.uses.emplace();
  if (method.is_synchronized) uses.push_back({Kind::Monitor, Scope::kMethodEntry});
  const std::vector<uint8_t>& code = method.code;
  for (uint64_t at = 0; at < code.size() && uses.size() < kMostUses;) {
    const OpcodeRange& opcode =
        *std::ranges::lower_bound(kOpcodes, code[at], {}, &OpcodeRange::last);
    const uint64_t length = opcode.length != 0 ? opcode.length : variable_length(code, at);
    if (opcode.kind && at + length <= code.size()) {
      MemoryUse& use = uses.emplace_back(MemoryUse{*opcode.kind, int(at), opcode.writes});
      if (use.kind == Kind::Field || use.kind == Kind::Call) {
        const uint64_t operand = code[at + 1] | uint64_t{code[at + 2]} << 8;
        name_member(vm, method.pool, constant_index(vm, method.pool, use.kind, operand), use);
      }
    }
    at += length;
  }
  return uses;
}

}  // namespace contend::jvm
