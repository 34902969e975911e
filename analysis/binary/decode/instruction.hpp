// An instruction reduced to what finding addresses needs. Only x86.cpp knows the instruction set.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "analysis/model/access.hpp"

namespace contend {

// (base + index * scale + constant) & mask, over DWARF register numbers; -1 is no register.
struct Formula {
  int8_t base = -1;
  int8_t index = -1;
  int64_t scale = 1;
  uint64_t constant = 0;
  uint64_t mask = ~uint64_t{0};

  bool operator==(const Formula&) const = default;
};

// Applied to a formula's value and a second formula's.
enum class Operation : uint8_t { None, Multiply, ShiftRight, And, Or, Xor };

enum class Flow : uint8_t { Next, Branch, Jump, Call, Stop };

struct Instruction {
  uint64_t address = 0;
  uint8_t length = 0;
  Flow flow = Flow::Next;
  uint64_t target = 0;  // of a direct branch or jump

  uint16_t access_size = 0;  // 0 without a memory operand, and for one relative to thread storage
  AccessKind kind = AccessKind::Read;
  Formula access_address;
  const char* mnemonic = "";
  bool locked = false;  // by a prefix
  bool fence = false;   // orders memory and touches nothing that matters

  uint32_t written = 0;  // a bit to a register
  uint32_t read = 0;     // also for an address
  // One written register whose value can be followed: the formula's, or the memory operand's.
  int8_t result = -1;
  bool result_is_loaded = false;
  bool result_sign_extends = false;  // from 32 bits
  Formula result_formula;
  Operation operation = Operation::None;
  Formula operand;
};

std::optional<Instruction> decode_instruction(std::span<const uint8_t> bytes, uint64_t address);

}  // namespace contend
