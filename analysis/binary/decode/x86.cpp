// x86-64 instructions, through Zydis.
#include <Zydis/Zydis.h>

#include <array>

#include "analysis/binary/decode/instruction.hpp"
#include "analysis/model/process_image.hpp"

namespace contend {
namespace {

using Operands = std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT>;

constexpr uint64_t kLow32 = 0xffffffff;

int8_t dwarf_number(ZydisRegister reg) {
  constexpr std::array<int8_t, 16> kByEncoding = {0, 2, 1,  3,  7,  6,  4,  5,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return -1;
  return kByEncoding[whole - ZYDIS_REGISTER_RAX];
}

Formula address_formula(const ZydisDecodedInstruction& decoded, const ZydisDecodedOperand& operand,
                        uint64_t address) {
  Formula formula{.base = dwarf_number(operand.mem.base),
                  .index = dwarf_number(operand.mem.index),
                  .scale = operand.mem.scale,
                  .constant = uint64_t(operand.mem.disp.value)};
  if (operand.mem.base == ZYDIS_REGISTER_RIP) formula.constant += address + decoded.length;
  if (decoded.address_width == 32) formula.mask = kLow32;
  return formula;
}

// Zydis lists these as reads, though they move no data into the program.
bool only_hints(const ZydisDecodedInstruction& decoded) {
  const auto category = decoded.meta.category;
  return category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
         category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_PREFETCHWT1;
}

AccessKind kind_of(const ZydisDecodedInstruction& decoded, const ZydisDecodedOperand& operand) {
  if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0) return AccessKind::Read;
  // An exchange with memory is atomic without a prefix.
  if (decoded.mnemonic == ZYDIS_MNEMONIC_XCHG) return AccessKind::Swap;
  if ((decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0) {
    const bool swaps =
        decoded.mnemonic == ZYDIS_MNEMONIC_CMPXCHG || decoded.mnemonic == ZYDIS_MNEMONIC_BTS;
    return swaps ? AccessKind::Swap : AccessKind::Atomic;
  }
  const bool reads = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
  return reads ? AccessKind::Update : AccessKind::Write;
}

void find_access(const ZydisDecodedInstruction& decoded, const Operands& operands,
                 Instruction& out) {
  if (only_hints(decoded)) return;
  for (const ZydisDecodedOperand& operand : std::span(operands).first(decoded.operand_count)) {
    // The type leaves out lea and gathers.
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operand.mem.type != ZYDIS_MEMOP_TYPE_MEM)
      continue;
    if (operand.mem.segment == ZYDIS_REGISTER_FS || operand.mem.segment == ZYDIS_REGISTER_GS)
      continue;
    const bool pushes_or_pops = operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
                                decoded.meta.category != ZYDIS_CATEGORY_STRINGOP;
    if (pushes_or_pops) continue;
    out.access_size = operand.size / 8;
    out.kind = kind_of(decoded, operand);
    out.access_address = address_formula(decoded, operand, out.address);
    return;
  }
}

// Compilers and the JVM fence with a locked operation that changes nothing on the stack.
bool is_fence(const ZydisDecodedInstruction& decoded, const Operands& operands,
              const Instruction& out) {
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_SFENCE:
    case ZYDIS_MNEMONIC_LFENCE: return true;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_OR:
      return out.locked && out.access_address.base == Registers::kStackPointer &&
             operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[1].imm.value.u == 0;
    default: return false;
  }
}

// The value given to a whole register, for the arithmetic that compilers build addresses with.
std::optional<Formula> result_of(const ZydisDecodedInstruction& decoded, const Operands& operands,
                                 uint64_t address) {
  const ZydisDecodedOperand& source = operands[1];
  const int8_t self = dwarf_number(operands[0].reg.value);
  const int8_t other =
      source.type == ZYDIS_OPERAND_TYPE_REGISTER ? dwarf_number(source.reg.value) : -1;
  const bool immediate = source.type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
  const uint64_t value = immediate ? source.imm.value.u : 0;
  const auto when = [](bool applies, Formula formula) {
    return applies ? std::optional(formula) : std::nullopt;
  };
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_LEA: return address_formula(decoded, source, address);
    case ZYDIS_MNEMONIC_INC: return Formula{.base = self, .constant = 1};
    case ZYDIS_MNEMONIC_DEC: return Formula{.base = self, .constant = ~uint64_t{0}};
    case ZYDIS_MNEMONIC_CDQE: return Formula{.base = self};
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_MOV:
      return when(immediate || other >= 0, {.base = other, .constant = value});
    case ZYDIS_MNEMONIC_ADD: return when(immediate || other >= 0, {self, other, 1, value});
    case ZYDIS_MNEMONIC_SUB: return when(immediate || other >= 0, {self, other, -1, -value});
    case ZYDIS_MNEMONIC_SHL:
      return when(immediate && value < 32, {-1, self, int64_t{1} << (value & 31)});
    case ZYDIS_MNEMONIC_MOVZX: {
      const bool high_byte =
          source.reg.value >= ZYDIS_REGISTER_AH && source.reg.value <= ZYDIS_REGISTER_BH;
      return when(other >= 0 && !high_byte,
                  {.base = other, .mask = (uint64_t{1} << source.size) - 1});
    }
    case ZYDIS_MNEMONIC_XOR: return when(other == self, {});
    case ZYDIS_MNEMONIC_IMUL:
      return when(other >= 0 && operands[2].type == ZYDIS_OPERAND_TYPE_IMMEDIATE,
                  {-1, other, operands[2].imm.value.s});
    default: return std::nullopt;
  }
}

// Hashing and scaling an index: these can be followed forward, but not undone.
void find_operation(const ZydisDecodedInstruction& decoded, const Operands& operands,
                    Instruction& out) {
  const ZydisDecodedOperand& source = operands[1];
  if (source.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    out.operand.constant = source.imm.value.u;
  } else if (source.type == ZYDIS_OPERAND_TYPE_REGISTER && source.size >= 32) {
    out.operand.base = dwarf_number(source.reg.value);
  } else {
    return;
  }
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_IMUL:
      if (decoded.operand_count_visible == 2) out.operation = Operation::Multiply;
      break;
    case ZYDIS_MNEMONIC_SHR: out.operation = Operation::ShiftRight; break;
    case ZYDIS_MNEMONIC_AND: out.operation = Operation::And; break;
    case ZYDIS_MNEMONIC_OR: out.operation = Operation::Or; break;
    case ZYDIS_MNEMONIC_XOR: out.operation = Operation::Xor; break;
    default: break;
  }
}

void find_result(const ZydisDecodedInstruction& decoded, const Operands& operands,
                 Instruction& out) {
  const auto mnemonic = decoded.mnemonic;
  if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP) {
    out.result = Registers::kStackPointer;
    out.result_formula = {.base = out.result,
                          .constant = uint64_t(mnemonic == ZYDIS_MNEMONIC_POP ? 8 : -8)};
    return;
  }
  const ZydisDecodedOperand& first = operands[0];
  if (first.type != ZYDIS_OPERAND_TYPE_REGISTER || first.size < 32) return;
  out.result_sign_extends = mnemonic == ZYDIS_MNEMONIC_MOVSXD || mnemonic == ZYDIS_MNEMONIC_CDQE;
  out.result_is_loaded =
      (mnemonic == ZYDIS_MNEMONIC_MOV || out.result_sign_extends) && out.access_size >= 4;
  const auto formula = result_of(decoded, operands, out.address);
  if (!formula) find_operation(decoded, operands, out);
  const bool operates = out.operation != Operation::None;
  if (!formula && !operates && !out.result_is_loaded) return;
  out.result = dwarf_number(first.reg.value);
  out.result_formula = formula.value_or(operates ? Formula{.base = out.result} : Formula{});
  if (first.size == 32 || out.result_sign_extends) out.result_formula.mask &= kLow32;
}

void find_registers(const ZydisDecodedInstruction& decoded, const Operands& operands,
                    Instruction& out) {
  const auto bit = [](ZydisRegister reg) {
    return dwarf_number(reg) < 0 ? 0 : 1U << dwarf_number(reg);
  };
  if (only_hints(decoded)) return;
  for (const ZydisDecodedOperand& operand : std::span(operands).first(decoded.operand_count)) {
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY)
      out.read |= bit(operand.mem.base) | bit(operand.mem.index);
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) continue;
    if (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) out.written |= bit(operand.reg.value);
    if (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) out.read |= bit(operand.reg.value);
  }
  const bool zeroes = decoded.mnemonic == ZYDIS_MNEMONIC_XOR && out.read == out.written &&
                      operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
  if (zeroes) out.read = 0;
}

void find_flow(const ZydisDecodedInstruction& decoded, const Operands& operands, Instruction& out) {
  switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_COND_BR: out.flow = Flow::Branch; break;
    case ZYDIS_CATEGORY_UNCOND_BR: out.flow = Flow::Jump; break;
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_SYSCALL: out.flow = Flow::Call; return;
    case ZYDIS_CATEGORY_RET:
    case ZYDIS_CATEGORY_INTERRUPT: out.flow = Flow::Stop; return;
    default: return;
  }
  if (operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    out.target = out.address + decoded.length + operands[0].imm.value.s;
  }
}

}  // namespace

std::optional<Instruction> decode_instruction(std::span<const uint8_t> bytes, uint64_t address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  Operands operands{};
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &decoded,
                                           operands.data()))) {
    return std::nullopt;
  }
  Instruction out{.address = address, .length = decoded.length};
  out.mnemonic = ZydisMnemonicGetString(decoded.mnemonic);
  out.locked = (decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0;
  find_registers(decoded, operands, out);
  find_access(decoded, operands, out);
  find_result(decoded, operands, out);
  find_flow(decoded, operands, out);
  out.fence = is_fence(decoded, operands, out);
  if (out.fence) out.access_size = 0;
  return out;
}

}  // namespace contend
