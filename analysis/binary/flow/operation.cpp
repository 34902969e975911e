#include "analysis/binary/flow/operation.hpp"

#include <Zydis/Zydis.h>

#include <algorithm>

namespace contend::binary {
namespace {

int8_t dwarf_number(ZydisRegister name) {
  constexpr int8_t kFromEncoding[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return -1;
  return kFromEncoding[whole - ZYDIS_REGISTER_RAX];
}

Operand operand_of(const ZydisDecodedOperand& decoded, uint64_t next) {
  Operand operand{.size = uint16_t(decoded.size / 8)};
  if (decoded.type == ZYDIS_OPERAND_TYPE_REGISTER) {
    operand.base = dwarf_number(decoded.reg.value);
    if (operand.base >= 0) operand.kind = Operand::Kind::Register;
  } else if (decoded.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    operand.kind = Operand::Kind::Constant;
    operand.constant = decoded.imm.value.u + (decoded.imm.is_relative != 0 ? next : 0);
  } else if (decoded.type == ZYDIS_OPERAND_TYPE_MEMORY &&
             decoded.mem.type != ZYDIS_MEMOP_TYPE_VSIB &&
             decoded.mem.segment != ZYDIS_REGISTER_FS && decoded.mem.segment != ZYDIS_REGISTER_GS) {
    operand.kind = Operand::Kind::Memory;
    operand.base = dwarf_number(decoded.mem.base);
    operand.index = dwarf_number(decoded.mem.index);
    operand.scale = decoded.mem.scale;
    operand.constant = decoded.mem.disp.value + (decoded.mem.base == ZYDIS_REGISTER_RIP ? next : 0);
  }
  return operand;
}

Operation::Kind kind_by_category(ZydisInstructionCategory category) {
  switch (category) {
    case ZYDIS_CATEGORY_CMOV: return Operation::Kind::Select;
    case ZYDIS_CATEGORY_CALL: return Operation::Kind::Call;
    case ZYDIS_CATEGORY_COND_BR: return Operation::Kind::Branch;
    case ZYDIS_CATEGORY_UNCOND_BR: return Operation::Kind::Jump;
    case ZYDIS_CATEGORY_RET: return Operation::Kind::Stop;
    default: return Operation::Kind::Other;
  }
}

// Also rewrites the operands of instructions that are another kind in disguise.
Operation::Kind classify(const ZydisDecodedInstruction& instruction, const Operand& third,
                         Operation& operation) {
  using Kind = Operation::Kind;
  Operand& from = operation.from;
  const auto by_constant = [&](Kind kind, uint64_t constant) {
    from = {.kind = Operand::Kind::Constant, .constant = constant};
    return kind;
  };
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE: return Kind::Move;
    case ZYDIS_MNEMONIC_LEA: return Kind::TakeAddress;
    case ZYDIS_MNEMONIC_ADD: return Kind::Add;
    case ZYDIS_MNEMONIC_SUB: return Kind::Subtract;
    case ZYDIS_MNEMONIC_INC: return by_constant(Kind::Add, 1);
    case ZYDIS_MNEMONIC_DEC: return by_constant(Kind::Subtract, 1);
    case ZYDIS_MNEMONIC_AND: return from.kind == Operand::Kind::Constant ? Kind::Mask : Kind::Other;
    case ZYDIS_MNEMONIC_XOR:
      if (from.kind != Operand::Kind::Register || from.base != operation.to.base) break;
      return operation.to.kind == from.kind ? by_constant(Kind::Move, 0) : Kind::Other;
    case ZYDIS_MNEMONIC_SHL:
      if (from.kind != Operand::Kind::Constant) break;
      operation.factor = uint64_t{1} << (from.constant & 63);
      from = operation.to;
      return Kind::Multiply;
    case ZYDIS_MNEMONIC_IMUL:
      operation.factor = third.constant;
      return third.kind == Operand::Kind::Constant ? Kind::Multiply : Kind::Other;
    case ZYDIS_MNEMONIC_PUSH: return Kind::Push;
    case ZYDIS_MNEMONIC_POP: return Kind::Pop;
    case ZYDIS_MNEMONIC_LEAVE: return Kind::Leave;
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_ENDBR64: return Kind::Padding;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD2: return Kind::Stop;
    case ZYDIS_MNEMONIC_SYSCALL: operation.written |= 1U << kResultRegister; break;
    default: return kind_by_category(instruction.meta.category);
  }
  return Kind::Other;
}

}  // namespace

std::vector<Operation> decode_operations(std::span<const uint8_t> bytes, uint64_t address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  std::vector<Operation> code;
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand decoded[ZYDIS_MAX_OPERAND_COUNT];
  for (size_t at = 0; at < bytes.size(); at += instruction.length) {
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, &bytes[at], bytes.size() - at, &instruction,
                                           decoded))) {
      break;
    }
    Operation operation{.address = address + at, .length = instruction.length};
    Operand operands[ZYDIS_MAX_OPERAND_COUNT];
    for (int i = 0; i < instruction.operand_count; i++) {
      const Operand& operand = operands[i] = operand_of(decoded[i], operation.end());
      const bool is_written = (decoded[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
      if (operand.kind == Operand::Kind::Register && is_written) {
        operation.written |= 1U << operand.base;
      }
      if (operand.kind == Operand::Kind::Memory && i < instruction.operand_count_visible) {
        operation.memory = operand;
        operation.writes_memory = is_written;
      }
    }
    operation.to = operands[0];
    operation.from = operands[1];
    operation.kind = classify(instruction, operands[2], operation);
    code.push_back(operation);
  }
  return code;
}

std::optional<size_t> operation_at(std::span<const Operation> code, uint64_t address) {
  const auto found = std::ranges::upper_bound(code, address, {}, &Operation::end);
  if (found == code.end() || found->address > address) return std::nullopt;
  return found - code.begin();
}

}  // namespace contend::binary
