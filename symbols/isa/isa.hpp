// All that naming and sampling know of an instruction set and its ABI. Registers are DWARF numbers.
#pragma once

#include <optional>
#include <string>

#include "model/process_image.hpp"
#include "symbols/isa/instruction.hpp"

namespace contend::isa {

// The general registers are numbered from 0, and come before the instruction pointer.
constexpr int kGeneralRegisters = Registers::kInstructionPointer;

std::optional<Instruction> decode(std::span<const uint8_t> bytes, uint64_t address);
// The mnemonic with its prefix, as an assembler has it.
std::string name_of(const Instruction& instruction);

// The flags after a comparison of these values.
uint32_t flags_after(const Instruction& comparison, uint64_t left, uint64_t right);
// For a branch that has a condition.
bool is_taken(const Instruction& branch, uint32_t flags);

// What the registers just after a swap tell of it.
struct SwapResult {
  std::optional<uint64_t> value;  // that it offered or, for an exchange, that it got
  bool found_taken = false;       // a lock that is taken this way was not free
};
SwapResult result_of_swap(const Instruction& swap, const Registers& after);

struct CallingConvention {
  uint32_t arguments;  // a bit to a register
  uint32_t preserved;
  int first_argument;
  int result;
  int second_result;
  uint64_t red_zone_bytes;  // below the stack pointer, that a function may use
};
// That of C, C++ and Rust.
extern const CallingConvention kCConvention;
extern const std::array<int, 6> kCArguments;  // in order
// Go's own, from 1.17. One register always leads to the running goroutine.
extern const CallingConvention kGoConvention;
extern const int kGoroutineRegister;

// How far the caller's stack pointer is above that of a function at its first instruction.
extern const uint64_t kCallPushesBytes;

// One word of the copied stack.
std::optional<uint64_t> read_stack(const ThreadState& state, uint64_t address);
// The caller's registers, for code that has not touched the stack since it was called.
std::optional<Registers> caller_on_entry(const Registers& callee, const ThreadState& state);
// The caller's sp, fp and ip, for a frame that saved the last two where its frame pointer points.
std::optional<Registers> caller_by_frame_pointer(uint64_t frame_pointer, const ThreadState& state);

// Offsets from the frame pointer of one of HotSpot's frames.
struct HotSpotFrame {
  int end;  // of a compiled frame; the rest are slots of an interpreted one
  int caller_stack_pointer;
  int method;
  int bytecode;
};
extern const HotSpotFrame kHotSpotFrame;

// The slot of the global offset table that the PLT stub at the start of these bytes jumps through.
std::optional<uint64_t> slot_of_plt_stub(std::span<const uint8_t> bytes, uint64_t address);

// What the dynamic linker does for an ELF relocation type.
enum class Relocation : uint8_t { Other, Import, Relative, Copy, Resolver };
Relocation relocation_of(uint64_t type);

}  // namespace contend::isa
