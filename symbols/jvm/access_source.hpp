// Finds the source line of an access in compiled code.
//
// The compiler leaves records only at calls, polls and traps, so the nearest one is often a line or
// an inlined method away. But the data is known: from the records around the instruction, this
// looks for the bytecode that touches that very field.
#pragma once

#include "symbols/jvm/java_code.hpp"
#include "symbols/jvm/java_heap.hpp"

namespace contend::jvm {

struct JavaAccess {
  const Instruction& instruction;
  const JavaObject& object;  // without a type, any access of the same kind fits
  uint64_t address;
};

// Empty when no bytecode fits.
Scopes source_of_access(const JavaAccess& access, JavaCode& code, JavaMethods& methods,
                        const VmMemory& vm);

}  // namespace contend::jvm
