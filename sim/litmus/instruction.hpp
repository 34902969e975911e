// One x86 instruction of a litmus test, whichever notation it was written in.
#pragma once

#include <cstdint>
#include <string>

#include "sim/position.hpp"

namespace contend::sim::litmus {

enum class Opcode : uint8_t {
  Nop,
  Mov,
  MovZx,
  MovSx,
  Lea,
  Add,
  Adc,
  Sub,
  Sbb,
  And,
  Or,
  Xor,
  Cmp,
  Test,
  Inc,
  Dec,
  Neg,
  Not,
  Shl,
  Shr,
  Sar,
  Xchg,
  Xadd,
  Cmpxchg,
  Set,
  Cmov,
  Jump,
  Mfence,
  Sfence,
  Lfence,
  // Java's blocking operations. Both order memory as a locked instruction does.
  Acquire,  // waits until the operand is 0, and sets it to 1
  Await,    // waits until the operand is not 0
};

// The values are x86's own, so the lowest bit negates a condition.
enum class ConditionCode : uint8_t {
  Overflow = 0,
  NoOverflow,
  Below,
  AboveOrEqual,
  Equal,
  NotEqual,
  BelowOrEqual,
  Above,
  Sign,
  NoSign,
  Less = 12,
  GreaterOrEqual,
  LessOrEqual,
  Greater,
  Always,
};

constexpr ConditionCode negated(ConditionCode code) { return ConditionCode(uint8_t(code) ^ 1); }

// Registers are numbered by each thread as it meets them. These two come first in every thread,
// because CMPXCHG and the shifts use them without naming them.
constexpr int kAccumulator = 0;
constexpr int kCountRegister = 1;
constexpr int kNoRegister = -1;

struct Operand {
  enum class Kind : uint8_t { None, Register, Immediate, Memory };

  Kind kind = Kind::None;
  uint8_t size = 0;        // in bytes
  bool high_byte = false;  // AH, BH, CH or DH
  uint8_t scale = 1;
  int reg = kNoRegister;  // the register, or the base of an address
  int index = kNoRegister;
  int64_t value = 0;  // the immediate, or the displacement of an address

  bool is_register() const { return kind == Kind::Register; }
  bool is_immediate() const { return kind == Kind::Immediate; }
  bool is_memory() const { return kind == Kind::Memory; }
  bool has_fixed_address() const { return reg == kNoRegister && index == kNoRegister; }
};

struct Instruction {
  Opcode opcode = Opcode::Nop;
  Operand destination;
  Operand source;
  ConditionCode condition = ConditionCode::Always;
  bool locked = false;
  bool non_temporal = false;  // MOVNTI, which may pass other stores even on x86
  int target = 0;             // of a jump: an index into the thread's code, or one past its end
  Position position;
  std::string text;  // empty for a detail of a Java statement that explanations leave out

  // The operand through which memory is accessed, if there is one.
  const Operand* memory_operand() const {
    if (destination.is_memory()) return &destination;
    return source.is_memory() && opcode != Opcode::Lea ? &source : nullptr;
  }
  bool only_writes_destination() const {
    return (opcode >= Opcode::Mov && opcode <= Opcode::Lea) || opcode == Opcode::Set;
  }
  bool reads_memory() const {
    return memory_operand() != nullptr && !(destination.is_memory() && only_writes_destination());
  }
  bool applies_invalidations() const {
    return locked || opcode == Opcode::Mfence || opcode == Opcode::Lfence;
  }
  bool writes_memory() const {
    return destination.is_memory() && opcode != Opcode::Cmp && opcode != Opcode::Test &&
           opcode != Opcode::Await;
  }
};

}  // namespace contend::sim::litmus
