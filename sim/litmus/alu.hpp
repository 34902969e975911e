// What an instruction computes. Memory is the machine's business; this sees only the loaded value.
#pragma once

#include <span>

#include "sim/litmus/instruction.hpp"

namespace contend::sim::litmus {

struct Flags {
  bool carry = false;
  bool zero = false;
  bool sign = false;
  bool overflow = false;

  bool satisfy(ConditionCode code) const;
};

uint64_t effective_address(const Operand& memory, std::span<const uint64_t> registers);

// Updates the registers and flags, and returns what a memory destination receives.
uint64_t compute(const Instruction& instruction, uint64_t loaded, std::span<uint64_t> registers,
                 Flags& flags);

}  // namespace contend::sim::litmus
