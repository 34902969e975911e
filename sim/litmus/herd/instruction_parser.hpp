// Reads one instruction and checks that x86 has it. X86 files put the destination first, and
// X86_64 files put it last.
#pragma once

#include "sim/litmus/herd/symbols.hpp"

namespace contend::sim::litmus {

struct ParsedInstruction {
  Instruction instruction;
  Token label;  // where a jump goes; empty for RET, which goes to the end
};

bool ends_cell(const Token& token);
// A label, which may start with a dot as compilers write it.
Token take_label(Scanner& scanner);
ParsedInstruction parse_instruction(Scanner& scanner, Symbols& symbols, int thread);

}  // namespace contend::sim::litmus
