#include "sim/litmus/alu.hpp"

#include "sim/litmus/program.hpp"

namespace contend::sim::litmus {
namespace {

// Arithmetic of one operand size, which sets the flags as x86 does.
class Arithmetic {
 public:
  Arithmetic(int size, Flags& flags) : size_(size), flags_(flags) {}

  uint64_t add(uint64_t a, uint64_t b, bool carry = false) {
    const uint64_t sum = logical(a + b + uint64_t(carry));
    flags_.carry = top_bit((a & b) | ((a | b) & ~sum));
    flags_.overflow = top_bit((a ^ sum) & (b ^ sum));
    return sum;
  }

  uint64_t subtract(uint64_t a, uint64_t b, bool borrow = false) {
    const uint64_t difference = add(a, ~b, !borrow);
    flags_.carry = !flags_.carry;
    return difference;
  }

  uint64_t add_keeping_carry(uint64_t a, int64_t step) {
    const bool carry = flags_.carry;
    const uint64_t sum = add(a, step);
    flags_.carry = carry;
    return sum;
  }

  uint64_t logical(uint64_t result) {
    result &= low_bytes(size_);
    flags_ = {.zero = result == 0, .sign = top_bit(result)};
    return result;
  }

  uint64_t shift(Opcode opcode, uint64_t a, uint64_t count) {
    count &= size_ == 8 ? 63 : 31;
    if (count == 0) return a;
    const auto by = [&](uint64_t bits) {
      if (opcode == Opcode::Shl) return a << bits;
      return opcode == Opcode::Shr ? a >> bits : uint64_t(sign_extended(a, size_) >> bits);
    };
    const uint64_t result = logical(by(count));
    flags_.carry = opcode == Opcode::Shl ? top_bit(by(count - 1)) : (by(count - 1) & 1) != 0;
    flags_.overflow = flags_.sign != top_bit(by(count - 1));
    return result;
  }

 private:
  bool top_bit(uint64_t value) const { return ((value >> (8 * size_ - 1)) & 1) != 0; }

  int size_;
  Flags& flags_;
};

uint64_t operand_value(const Operand& operand, uint64_t loaded,
                       std::span<const uint64_t> registers) {
  switch (operand.kind) {
    case Operand::Kind::None: return 0;
    case Operand::Kind::Memory: return loaded;
    case Operand::Kind::Immediate: return operand.value & low_bytes(operand.size);
    case Operand::Kind::Register: break;
  }
  return (registers[operand.reg] >> (operand.high_byte ? 8 : 0)) & low_bytes(operand.size);
}

// A 32-bit write clears the upper half; narrower ones leave the rest alone.
void write_register(const Operand& operand, uint64_t value, std::span<uint64_t> registers) {
  const Place part{.offset = operand.high_byte ? 1 : 0, .size = operand.size};
  registers[operand.reg] = part.insert(operand.size >= 4 ? 0 : registers[operand.reg], value);
}

}  // namespace

bool Flags::satisfy(ConditionCode code) const {
  using enum ConditionCode;
  if (uint8_t(code) % 2 == 1) return !satisfy(negated(code));
  switch (code) {
    case Overflow: return overflow;
    case Below: return carry;
    case Equal: return zero;
    case BelowOrEqual: return carry || zero;
    case Sign: return sign;
    case Less: return sign != overflow;
    case LessOrEqual: return zero || sign != overflow;
    default: return true;
  }
}

uint64_t effective_address(const Operand& memory, std::span<const uint64_t> registers) {
  uint64_t address = memory.value;
  if (memory.reg != kNoRegister) address += registers[memory.reg];
  if (memory.index != kNoRegister) address += registers[memory.index] * memory.scale;
  return address;
}

uint64_t compute(const Instruction& instruction, uint64_t loaded, std::span<uint64_t> registers,
                 Flags& flags) {
  const Operand& destination = instruction.destination;
  const Operand& source = instruction.source;
  const uint64_t a = operand_value(destination, loaded, registers);
  const uint64_t b = operand_value(source, loaded, registers);
  Arithmetic alu(destination.size, flags);
  uint64_t result = 0;
  using enum Opcode;
  switch (instruction.opcode) {
    case Mov:
    case MovZx: result = b; break;
    case MovSx: result = sign_extended(b, source.size); break;
    case Lea: result = effective_address(source, registers); break;
    case Add: result = alu.add(a, b); break;
    case Adc: result = alu.add(a, b, flags.carry); break;
    case Sub: result = alu.subtract(a, b); break;
    case Sbb: result = alu.subtract(a, b, flags.carry); break;
    case And: result = alu.logical(a & b); break;
    case Or: result = alu.logical(a | b); break;
    case Xor: result = alu.logical(a ^ b); break;
    case Cmp: return alu.subtract(a, b);
    case Test: return alu.logical(a & b);
    case Inc: result = alu.add_keeping_carry(a, 1); break;
    case Dec: result = alu.add_keeping_carry(a, -1); break;
    case Neg: result = alu.subtract(0, a); break;
    case Not: result = ~a; break;
    case Shl:
    case Shr:
    case Sar: result = alu.shift(instruction.opcode, a, b); break;
    case Set: result = flags.satisfy(instruction.condition) ? 1 : 0; break;
    case Cmov: result = flags.satisfy(instruction.condition) ? b : a; break;
    case Xchg:
    case Xadd:
      result = instruction.opcode == Xchg ? b : alu.add(a, b);
      write_register(source, a, registers);
      break;
    case Cmpxchg: {
      const Operand accumulator{
          .kind = Operand::Kind::Register, .size = destination.size, .reg = kAccumulator};
      alu.subtract(operand_value(accumulator, 0, registers), a);
      result = b;
      if (flags.zero) break;
      write_register(accumulator, a, registers);
      return a;  // a failed compare still writes memory, with what it read
    }
    case Acquire: return 1;
    case Await:
    case Nop:
    case Jump:
    case Mfence:
    case Sfence:
    case Lfence: return 0;
  }
  if (destination.is_register()) write_register(destination, result, registers);
  return result & low_bytes(destination.size);
}

}  // namespace contend::sim::litmus
