#include "analysis/binary/flow/callees.hpp"

#include <algorithm>

namespace contend::binary {
namespace {

constexpr uint64_t kLargestFunctionBytes = 256 << 10;
constexpr uint64_t kLargestLeafBytes = 1024;

std::optional<uint64_t> fixed_slot(const Operand& operand) {
  if (operand.kind != Operand::Kind::Memory || operand.base >= 0 || operand.index >= 0) {
    return std::nullopt;
  }
  return operand.constant;
}

}  // namespace

std::vector<Operation> function_code(Module& module, uint64_t address) {
  const auto range = module.function_at(address);
  if (!range || range->end - range->start > kLargestFunctionBytes) return {};
  return decode_operations(module.file().bytes(*range), range->start);
}

std::optional<uint64_t> linkage_slot(const Module& module, const Operation& operation) {
  if (operation.to.kind != Operand::Kind::Constant) return fixed_slot(operation.to);
  const uint64_t target = operation.to.constant;
  const Section* plt = module.plt_at(target);
  if (plt == nullptr) return std::nullopt;
  constexpr uint64_t kEntryBytes = 16;
  const auto entry = module.file().bytes({target, std::min(target + kEntryBytes, plt->range.end)});
  for (const Operation& each : decode_operations(entry, target)) {
    if (each.jumps()) return fixed_slot(each.to);
  }
  return std::nullopt;
}

CallEffect effect_of(Module& module, const Operation& call) {
  if (const auto slot = linkage_slot(module, call)) {
    const std::string_view name = module.symbols().imported_at(*slot);
    return {.returns_first_argument =
                name == "memcpy" || name == "memmove" || name == "memset" || name == "strcpy"};
  }
  const auto callee =
      call.to.kind == Operand::Kind::Constant ? module.function_at(call.to.constant) : std::nullopt;
  if (!callee || callee->end - callee->start > kLargestLeafBytes) return {};
  uint32_t written = 0;
  for (const Operation& each : function_code(module, callee->start)) {
    const bool stays =
        each.to.kind == Operand::Kind::Constant && callee->contains(each.to.constant);
    if (each.kind == Operation::Kind::Call || (each.jumps() && !stays)) return {};
    written |= each.written;
  }
  return {.written = written & ~kPreservedRegisters};
}

}  // namespace contend::binary
