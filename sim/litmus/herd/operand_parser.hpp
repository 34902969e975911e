// Reads one operand, in Intel's or AT&T's form.
#pragma once

#include "sim/litmus/herd/symbols.hpp"

namespace contend::sim::litmus {

struct ParsedOperand {
  Operand operand;        // its size is 0 where the operand does not state one
  int variable_size = 0;  // of the variable that an address names
};

ParsedOperand parse_operand(Scanner& scanner, Symbols& symbols, int thread);

}  // namespace contend::sim::litmus
