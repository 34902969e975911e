#include "symbols/later/outline.hpp"

namespace contend::symbols {
namespace {

bool is_offset(uint64_t number) {
  constexpr uint64_t kLargestOffset = 1 << 24;
  return number + kLargestOffset <= 2 * kLargestOffset;
}

bool only_addresses(const Module& module, const Formula& formula) {
  return is_offset(formula.scale) &&
         (is_offset(formula.constant) || module.file().loads(formula.constant));
}

Operand outlined_operand(Module& module, const Instruction& instruction, const Operand& operand) {
  const uint64_t mask = operand.formula.mask;
  if (operand.kind == Operand::Kind::Loaded && instruction.access_size == sizeof(uint64_t)) {
    // A debug file does not say what the global offset table holds.
    const auto slot = instruction.fixed_address();
    if (const auto target = slot ? module.symbols().slot_target(*slot) : std::nullopt)
      return {Operand::Kind::Computed, {.constant = *target, .mask = mask}};
  }
  return only_addresses(module, operand.formula) ? operand : Operand{.formula = {.mask = mask}};
}

bool may_pass_a_pointer(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Move:
    case Opcode::Push:
    case Opcode::Pop:
    case Opcode::Add:
    case Opcode::Subtract:
    case Opcode::Multiply:
    case Opcode::And:
    case Opcode::Select:
      return instruction.result >= 0 ||
             (instruction.stores() && instruction.access_size == sizeof(uint64_t));
    default: return false;
  }
}

}  // namespace

Instruction outlined(Module& module, const Instruction& instruction) {
  Instruction out{.address = instruction.address,
                  .length = instruction.length,
                  .flow = instruction.flow,
                  .target = instruction.target,
                  .access_size = instruction.access_size,
                  .kind = instruction.stores() ? AccessKind::Write : AccessKind::Read,
                  .bulk = instruction.bulk,
                  .written = instruction.written};
  const Formula& address = instruction.access_address;
  if (out.access_size != 0) {
    out.access_address =
        only_addresses(module, address) ? address : Formula{.index = address.index, .mask = 0};
  }
  if (may_pass_a_pointer(instruction)) {
    out.opcode = instruction.opcode;
    out.result = instruction.result;
    out.left = outlined_operand(module, instruction, instruction.left);
    out.right = outlined_operand(module, instruction, instruction.right);
  } else if (instruction.opcode == Opcode::Padding || instruction.opcode == Opcode::SystemCall) {
    out.opcode = instruction.opcode;
  }
  return out;
}

}  // namespace contend::symbols
