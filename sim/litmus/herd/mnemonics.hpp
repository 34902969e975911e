// What the name of an x86 instruction says: its operation, operand sizes and condition.
#pragma once

#include <optional>
#include <string_view>

#include "sim/litmus/instruction.hpp"

namespace contend::sim::litmus {

struct Mnemonic {
  Opcode opcode = Opcode::Nop;
  int operands = 0;
  uint8_t size = 0;         // from a suffix; 0 without one
  uint8_t source_size = 0;  // of MOVZX and MOVSX
  ConditionCode condition = ConditionCode::Always;
  bool non_temporal = false;
};

// `name` is in lower case.
std::optional<Mnemonic> find_mnemonic(std::string_view name);

}  // namespace contend::sim::litmus
