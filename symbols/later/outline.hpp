// Reduces an instruction to what it does with pointers, for a recording to keep.
#pragma once

#include "symbols/isa/instruction.hpp"
#include "symbols/module.hpp"

namespace contend::symbols {

// ValueFlow makes the same of the result as of the instruction. It has no mnemonic, condition or
// comparison, and no constant that is too large for an offset and is no address in the file.
Instruction outlined(Module& module, const Instruction& instruction);

}  // namespace contend::symbols
