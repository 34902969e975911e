// x86-64 instructions, through Zydis.
#include <Zydis/Zydis.h>

#include <array>
#include <tuple>

#include "symbols/isa/isa.hpp"

namespace contend::isa {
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

// The type leaves out lea and gathers.
bool is_access(const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.type == ZYDIS_MEMOP_TYPE_MEM &&
         operand.mem.segment != ZYDIS_REGISTER_FS && operand.mem.segment != ZYDIS_REGISTER_GS;
}

void find_access(const ZydisDecodedInstruction& decoded, const Operands& operands,
                 Instruction& out) {
  out.bulk = decoded.meta.category == ZYDIS_CATEGORY_STRINGOP;
  for (const ZydisDecodedOperand& operand : std::span(operands).first(decoded.operand_count)) {
    const bool pushes_or_pops = operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && !out.bulk;
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.segment == ZYDIS_REGISTER_GS) {
      out.per_cpu = true;
      out.access_address = address_formula(decoded, operand, out.address);
    }
    if (!is_access(operand) || pushes_or_pops) continue;
    out.access_size = operand.size / 8;
    out.kind = kind_of(decoded, operand);
    out.access_address = address_formula(decoded, operand, out.address);
    return;
  }
}

// Compilers and the JVM fence with a locked operation that changes nothing on the stack.
bool is_fence(const ZydisDecodedInstruction& decoded, const Instruction& out) {
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_SFENCE:
    case ZYDIS_MNEMONIC_LFENCE: return true;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_OR:
      return out.locked && out.access_address.base == Registers::kStackPointer &&
             out.right.is_constant() && out.right.formula.constant == 0;
    default: return false;
  }
}

Operand computed(const Formula& formula) { return {Operand::Kind::Computed, formula}; }
Operand constant(uint64_t value) { return computed({.constant = value}); }

// A write to 8 or 16 bits of a register keeps the rest, so such registers are not followed.
Operand operand_of(const ZydisDecodedOperand& operand) {
  if (is_access(operand)) return {Operand::Kind::Loaded};
  if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) return constant(operand.imm.value.u);
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER || operand.size < 32) return {};
  const int8_t number = dwarf_number(operand.reg.value);
  return number >= 0 ? computed({.base = number}) : Operand();
}

Operand zero_extended(const ZydisDecodedOperand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return {};
  if (operand.reg.value >= ZYDIS_REGISTER_AH && operand.reg.value <= ZYDIS_REGISTER_BH) return {};
  return computed({.base = dwarf_number(operand.reg.value), .mask = (1U << operand.size) - 1});
}

// The arithmetic that compilers build addresses with, as an opcode and its two operands.
std::tuple<Opcode, Operand, Operand> arithmetic_of(const ZydisDecodedInstruction& decoded,
                                                   const Operands& operands, uint64_t address) {
  using enum Opcode;
  constexpr int8_t kSp = Registers::kStackPointer;
  const Operand first = operand_of(operands[0]);
  const Operand second = operand_of(operands[1]);
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_NOP: return {Padding, {}, {}};
    case ZYDIS_MNEMONIC_PAUSE: return {SpinHint, {}, {}};
    case ZYDIS_MNEMONIC_STI:
    case ZYDIS_MNEMONIC_POPFQ: return {AllowInterrupts, {}, {}};
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE: return {Move, second, {}};
    case ZYDIS_MNEMONIC_MOVZX: return {Move, zero_extended(operands[1]), {}};
    case ZYDIS_MNEMONIC_LEA:
      return {Move, computed(address_formula(decoded, operands[1], address)), {}};
    case ZYDIS_MNEMONIC_LEAVE:
      return {Move, computed({.base = Registers::kFramePointer, .constant = 8}), {}};
    case ZYDIS_MNEMONIC_PUSH:
      return {Push, computed({.base = kSp, .constant = uint64_t(-8)}), first};
    case ZYDIS_MNEMONIC_POP: return {Pop, computed({.base = kSp, .constant = 8}), first};
    case ZYDIS_MNEMONIC_ADD: return {Add, first, second};
    case ZYDIS_MNEMONIC_SUB: return {Subtract, first, second};
    case ZYDIS_MNEMONIC_INC: return {Add, first, constant(1)};
    case ZYDIS_MNEMONIC_DEC: return {Subtract, first, constant(1)};
    case ZYDIS_MNEMONIC_SHR: return {ShiftRight, first, second};
    case ZYDIS_MNEMONIC_AND: return {And, first, second};
    case ZYDIS_MNEMONIC_OR: return {Or, first, second};
    case ZYDIS_MNEMONIC_XOR:
      if (first.formula.base < 0 || first.formula != second.formula) return {Xor, first, second};
      return {Move, constant(0), {}};
    case ZYDIS_MNEMONIC_SHL:
      if (!second.is_constant()) return {};
      return {Multiply, first, constant(uint64_t{1} << (second.formula.constant & 63))};
    case ZYDIS_MNEMONIC_IMUL:
      if (decoded.operand_count_visible == 1) return {};
      if (decoded.operand_count_visible == 2) return {Multiply, first, second};
      return {Multiply, second, operand_of(operands[2])};
    default: return {decoded.meta.category == ZYDIS_CATEGORY_CMOV ? Select : Other, first, second};
  }
}

// A formula can be undone, and other arithmetic can only be followed forward.
void fold_into_formula(Instruction& out) {
  if (out.left.kind != Operand::Kind::Computed || out.right.kind != out.left.kind) return;
  Formula& left = out.left.formula;
  const Formula& right = out.right.formula;
  if (out.opcode == Opcode::Add || out.opcode == Opcode::Subtract) {
    const int64_t sign = out.opcode == Opcode::Add ? 1 : -1;
    left = {left.base, right.base, sign, right.constant * sign};
    out.opcode = Opcode::Move;
  } else if (out.opcode == Opcode::Multiply && right.is_constant()) {
    left = {.index = left.base, .scale = int64_t(right.constant)};
    out.opcode = Opcode::Move;
  }
}

void find_result(const ZydisDecodedInstruction& decoded, const Operands& operands,
                 Instruction& out) {
  const auto mnemonic = decoded.mnemonic;
  std::tie(out.opcode, out.left, out.right) = arithmetic_of(decoded, operands, out.address);
  if (out.opcode == Opcode::Push || out.opcode == Opcode::Pop || mnemonic == ZYDIS_MNEMONIC_LEAVE) {
    out.result = Registers::kStackPointer;
  } else if (out.opcode >= Opcode::Move) {
    fold_into_formula(out);
    out.result = operand_of(operands[0]).formula.base;
    out.result_sign_extends = mnemonic == ZYDIS_MNEMONIC_MOVSXD || mnemonic == ZYDIS_MNEMONIC_CDQE;
    if (operands[0].size == 32 || out.result_sign_extends) out.left.formula.mask &= kLow32;
  }
}

void find_registers(const ZydisDecodedInstruction& decoded, const Operands& operands,
                    Instruction& out) {
  const auto bit = [](ZydisRegister reg) {
    return dwarf_number(reg) < 0 ? 0 : 1U << dwarf_number(reg);
  };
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

// Only comparisons and swaps follow the low 8 or 16 bits of a register.
Operand narrow_operand(const ZydisDecodedOperand& operand) {
  const bool narrow = operand.type == ZYDIS_OPERAND_TYPE_REGISTER && operand.size < 32;
  return narrow ? zero_extended(operand) : operand_of(operand);
}

void find_flags(const ZydisDecodedInstruction& decoded, const Operands& operands,
                Instruction& out) {
  const ZydisAccessedFlags& flags = *decoded.cpu_flags;
  if ((flags.modified | flags.set_0 | flags.set_1 | flags.undefined) != 0)
    out.flag_effect = FlagEffect::Other;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_CMP) out.flag_effect = FlagEffect::Difference;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_TEST) out.flag_effect = FlagEffect::CommonBits;
  if (out.flag_effect > FlagEffect::Other || out.kind == AccessKind::Swap) {
    out.left = narrow_operand(operands[0]);
    out.right = narrow_operand(operands[1]);
    out.left.formula.mask = ~uint64_t{0} >> (64 - operands[0].size);
  }
  // Jcc has its condition in the low four bits of its opcode.
  const int family = decoded.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 0x70 : 0x80;
  if (out.flow == Flow::Branch && (decoded.opcode & 0xf0) == family)
    out.condition = int8_t(decoded.opcode & 0xf);
}

Flow flow_of(const ZydisDecodedInstruction& decoded) {
  switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_COND_BR: return Flow::Branch;
    case ZYDIS_CATEGORY_UNCOND_BR: return Flow::Jump;
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_SYSCALL: return Flow::Call;
    case ZYDIS_CATEGORY_RET:
    case ZYDIS_CATEGORY_INTERRUPT: return Flow::Stop;
    default: break;
  }
  const bool traps =
      decoded.mnemonic == ZYDIS_MNEMONIC_HLT || decoded.mnemonic == ZYDIS_MNEMONIC_UD2;
  return traps ? Flow::Stop : Flow::Next;
}

}  // namespace

std::optional<Instruction> decode(std::span<const uint8_t> bytes, uint64_t address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  Operands operands{};
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &decoded,
                                           operands.data()))) {
    return std::nullopt;
  }
  Instruction out{.address = address, .length = decoded.length, .flow = flow_of(decoded)};
  if (operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[0].imm.is_relative != 0)
    out.target = out.end() + operands[0].imm.value.u;
  out.mnemonic = ZydisMnemonicGetString(decoded.mnemonic);
  out.locked = (decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0;
  if (!only_hints(decoded)) {
    find_registers(decoded, operands, out);
    find_access(decoded, operands, out);
  }
  find_result(decoded, operands, out);
  find_flags(decoded, operands, out);
  if (decoded.meta.category == ZYDIS_CATEGORY_SYSCALL) {
    out.opcode = Opcode::SystemCall;
    out.written |= 1U << dwarf_number(ZYDIS_REGISTER_RAX);  // Linux's result
  }
  out.fence = is_fence(decoded, out);
  if (out.fence) out.access_size = 0;
  return out;
}

std::string name_of(const Instruction& instruction) {
  return std::string(instruction.locked ? "lock " : "") + instruction.mnemonic;
}

}  // namespace contend::isa
