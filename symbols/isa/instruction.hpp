// A machine instruction, reduced to what following addresses and pointers needs.
#pragma once

#include <cstdint>
#include <optional>

#include "model/access.hpp"

namespace contend {

// (base + index * scale + constant) & mask, over DWARF register numbers; -1 is no register.
struct Formula {
  int8_t base = -1;
  int8_t index = -1;
  int64_t scale = 1;
  uint64_t constant = 0;
  uint64_t mask = ~uint64_t{0};

  bool operator==(const Formula&) const = default;
  bool is_constant() const { return base < 0 && index < 0; }
};

struct Operand {
  enum class Kind : uint8_t { Unknown, Computed, Loaded };  // by the formula, or by the access

  Kind kind = Kind::Unknown;
  Formula formula;  // the mask applies to a loaded value too

  bool is_constant() const { return kind == Kind::Computed && formula.is_constant(); }
};

enum class Opcode : uint8_t {
  Other,
  Padding,
  SpinHint,  // tells the core that this is a polling loop
  SystemCall,
  AllowInterrupts,  // may do so, in the kernel
  // The result is `left`. Any arithmetic that a formula can express is a Move.
  Move,
  Push,  // the result is the stack pointer, and `right` is stored there
  Pop,   // likewise, and `right` gets the word that it pointed to
  // The result comes from `left` and `right`.
  Add,
  Subtract,
  Multiply,
  ShiftRight,
  And,
  Or,
  Xor,
  Select,  // either of them
};

enum class Flow : uint8_t { Next, Branch, Jump, Call, Stop };

// What an instruction does to the flags. A comparison sets them from `left` and `right`.
enum class FlagEffect : uint8_t { None, Other, Difference, CommonBits };

struct Instruction {
  uint64_t address = 0;
  uint8_t length = 0;
  Flow flow = Flow::Next;
  FlagEffect flag_effect = FlagEffect::None;
  int8_t condition = -1;  // of a branch on the flags, for isa::is_taken()
  uint64_t target = 0;    // of a direct branch, jump or call

  uint16_t access_size = 0;  // 0 without a memory operand, and for one relative to thread storage
  AccessKind kind = AccessKind::Read;
  bool locked = false;   // by a prefix
  bool fence = false;    // orders memory and touches nothing that matters
  bool bulk = false;     // the address moves on as it runs, as in a block copy
  bool per_cpu = false;  // access_address is relative to the kernel's storage for this CPU
  Formula access_address;
  const char* mnemonic = "";

  uint32_t written = 0;  // a bit to a register
  uint32_t read = 0;     // also for an address
  Opcode opcode = Opcode::Other;
  int8_t result = -1;                // the register that gets it; otherwise it is stored, or lost
  bool result_sign_extends = false;  // from 32 bits
  Operand left;                      // its mask is also the width of the result
  Operand right;

  uint64_t end() const { return address + length; }
  bool jumps() const { return flow == Flow::Jump || flow == Flow::Branch; }
  bool falls_through() const { return flow != Flow::Jump && flow != Flow::Stop; }
  bool calls_function() const { return flow == Flow::Call && opcode != Opcode::SystemCall; }
  bool stores() const { return access_size != 0 && writes(kind); }
  std::optional<uint64_t> fixed_address() const {
    if (access_size == 0 || !access_address.is_constant()) return std::nullopt;
    return access_address.constant;
  }
  bool moves() const { return opcode >= Opcode::Move && opcode <= Opcode::Pop; }
  // Whether a register gets the value of `left.formula`.
  bool assigns_formula() const {
    return result >= 0 && moves() && left.kind == Operand::Kind::Computed;
  }
};

}  // namespace contend
