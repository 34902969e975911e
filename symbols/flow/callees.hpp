// What the code of a call says about its callee, and what compilers rely on the callee to do.
#pragma once

#include "symbols/decode/listing.hpp"
#include "symbols/module.hpp"

namespace contend::symbols {

// The code of the function around an ELF address; empty if there is none, or it is huge.
Listing function_code(Module& module, uint64_t address);

// The slot of the global offset table that a call or jump goes through, directly or by the PLT.
std::optional<uint64_t> linkage_slot(const Module& module, const Instruction& instruction);

struct CallEffect {
  uint32_t written = 0;                 // a bit to a register
  bool returns_first_argument = false;  // as memcpy does
};

// GCC keeps values in scratch registers across a call when it has seen that the callee spares them.
CallEffect effect_of(Module& module, const Instruction& call,
                     const isa::CallingConvention& convention);

}  // namespace contend::symbols
