// What a recording keeps of stripped files and of threads, so that it can be named elsewhere.
//
// A debug file has no code, and the threads are long gone. So naming gets the two in reduced form:
// how each function passes pointers around, and where the pointers to an address were.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/process_image.hpp"
#include "model/table.hpp"
#include "symbols/isa/instruction.hpp"

namespace contend {

// How much a file says. Recordings hold these numbers.
enum class NameSource : uint8_t {
  Exports,
  Symbols,
  Dwarf,
  Runtime,  // its debug file is never read
};
constexpr bool is_known(NameSource source) { return source <= NameSource::Runtime; }

// An instruction, with only what ValueFlow asks of it.
struct OutlineStep {
  Instruction instruction;
  // These are of a call.
  uint32_t call_writes = 0;
  bool returns_first_argument = false;
  KeptFileId callee_file = KeptFileId::None;
  uint64_t callee = 0;
};

struct FunctionOutline {
  uint64_t start = 0;
  uint64_t end = 0;
  std::vector<OutlineStep> steps;  // by address
};

struct KeptJump {
  uint32_t frame = 0;  // of those that tail calls removed, innermost first
  KeptFileId file = KeptFileId::None;
  uint64_t address = 0;
};

// A call that is known to have led to a function.
struct KeptRoute {
  uint64_t return_address = 0;
  KeptFileId callee_file = KeptFileId::None;
  uint64_t callee = 0;
  std::vector<KeptJump> jumps;
};

// Its addresses are ELF addresses.
struct KeptFile {
  std::string path;  // empty for a row that nothing refers to
  std::string build_id;
  NameSource names = NameSource::Runtime;
  std::string warning;                     // among the recording's, until the file has its names
  std::vector<FunctionOutline> functions;  // by address
  std::vector<KeptRoute> routes;

  const FunctionOutline* function_at(uint64_t address) const {
    const auto found = std::ranges::upper_bound(functions, address, {}, &FunctionOutline::end);
    return found != functions.end() && found->start <= address ? &*found : nullptr;
  }
  // Of the instruction that starts there.
  const OutlineStep* step_at(uint64_t address) const {
    const FunctionOutline* function = function_at(address);
    if (function == nullptr) return nullptr;
    const auto found = std::ranges::lower_bound(
        function->steps, address, {}, [](const auto& step) { return step.instruction.address; });
    return found != function->steps.end() ? &*found : nullptr;
  }
};

// A part of a file in a process.
struct KeptMapping {
  uint64_t start = 0;
  uint64_t end = 0;
  KeptFileId file = KeptFileId::None;
  uint64_t elf_address = 0;  // of `start`

  bool operator==(const KeptMapping&) const = default;
};

enum class KeptImageId : uint32_t {};
// A variable that the dynamic linker copied from a library lies within the program's own mapping.
using KeptImage = std::vector<KeptMapping>;

struct KeptCode {
  Table<KeptFileId, KeptFile> files{KeptFile{}};  // starts with KeptFileId::None
  Table<KeptImageId, KeptImage> images;
};

struct KeptWord {
  uint64_t place = 0;  // a register's number, or an address
  uint64_t value = 0;
};

struct KeptFrame {
  uint64_t frame_address = 0;  // 0 when it is not known
  bool in_call = false;
  std::vector<KeptWord> registers;

  Registers known_registers() const {
    Registers known;
    for (const KeptWord& each : registers) {
      if (each.place < Registers::kCount) known.set(int(each.place), each.value);
    }
    return known;
  }
};

// What is left of a thread's state when all is gone that does not lead to one address.
struct KeptPointers {
  std::vector<KeptFrame> frames;     // innermost first
  std::vector<KeptWord> on_stack;    // by address
  std::vector<KeptWord> in_objects;  // of ThreadState::other_words

  ThreadState view() const {
    return {.registers = frames.empty() ? Registers() : frames[0].known_registers(), .kept = this};
  }
};

}  // namespace contend
