// An instruction reduced to how it moves pointers. Only operation.cpp knows the instruction set.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace contend::binary {

// By DWARF number (System V ABI for x86-64).
constexpr int kGeneralRegisters = 16;
constexpr int kResultRegister = 0;
constexpr int kSecondResultRegister = 1;
constexpr int kFirstArgumentRegister = 5;
constexpr uint32_t kPreservedRegisters = 1U << 3 | 1U << 6 | 0xfU << 12;
constexpr uint32_t kArgumentRegisters = 1U << 5 | 1U << 4 | 1U << 1 | 1U << 2 | 1U << 8 | 1U << 9;

struct Operand {
  enum class Kind : uint8_t { Other, Register, Constant, Memory };

  Kind kind = Kind::Other;
  int8_t base = -1;  // also the register itself
  int8_t index = -1;
  uint8_t scale = 0;
  uint16_t size = 0;
  uint64_t constant = 0;  // an address relative to the instruction is made absolute
};

struct Operation {
  enum class Kind : uint8_t {
    Other,
    Padding,
    Move,
    TakeAddress,
    Add,
    Subtract,
    Multiply,  // `from` by `factor`
    Mask,
    Select,
    Push,
    Pop,
    Leave,
    Call,
    Branch,
    Jump,
    Stop,
  };

  uint64_t address = 0;
  uint8_t length = 0;
  Kind kind = Kind::Other;
  bool writes_memory = false;
  uint32_t written = 0;  // a bit to a register
  Operand to;            // also the target of a call or jump
  Operand from;
  Operand memory;  // whichever operand is in memory
  uint64_t factor = 0;

  uint64_t end() const { return address + length; }
  bool jumps() const { return kind == Kind::Jump || kind == Kind::Branch; }
};

// As far as the bytes make sense.
std::vector<Operation> decode_operations(std::span<const uint8_t> bytes, uint64_t address);

// The position of the operation around an address.
std::optional<size_t> operation_at(std::span<const Operation> code, uint64_t address);

}  // namespace contend::binary
