// The System V ABI for x86-64: registers, frames and linking.
#include <elf.h>

#include <cstring>

#include "symbols/isa/isa.hpp"

namespace contend::isa {
namespace {

enum DwarfNumber : uint8_t { Ax, Dx, Cx, Bx, Si, Di, Bp, Sp, R8, R9, R10, R11, R12, R13, R14, R15 };

constexpr uint32_t bits(auto... numbers) { return ((1U << numbers) | ...); }

}  // namespace

const CallingConvention kCConvention{.arguments = bits(Di, Si, Dx, Cx, R8, R9),
                                     .preserved = bits(Bx, Bp, R12, R13, R14, R15),
                                     .first_argument = Di,
                                     .result = Ax,
                                     .second_result = Dx,
                                     .red_zone_bytes = 128};

const std::array<int, 6> kCArguments{Di, Si, Dx, Cx, R8, R9};

const CallingConvention kGoConvention{.arguments = bits(Ax, Bx, Cx, Di, Si, R8, R9, R10, R11),
                                      .preserved = bits(Bp, R14),
                                      .first_argument = Ax,
                                      .result = Ax,
                                      .second_result = Bx,
                                      .red_zone_bytes = 0};
const int kGoroutineRegister = R14;

const uint64_t kCallPushesBytes = 8;  // the return address

// From HotSpot's frame_x86.hpp.
const HotSpotFrame kHotSpotFrame{
    .end = 2 * 8, .caller_stack_pointer = -1 * 8, .method = -3 * 8, .bytecode = -8 * 8};

std::optional<uint64_t> read_stack(const ThreadState& state, uint64_t address) {
  const uint64_t offset = address - state.registers.sp();
  uint64_t word = 0;
  if (state.stack.size() < sizeof(word) || offset > state.stack.size() - sizeof(word)) return {};
  std::memcpy(&word, state.stack.data() + offset, sizeof(word));
  return word;
}

std::optional<Registers> caller_on_entry(const Registers& callee, const ThreadState& state) {
  const auto return_address = read_stack(state, callee.sp());
  if (!return_address) return std::nullopt;
  Registers caller = callee;
  caller.known &= kCConvention.preserved;
  caller.set(Sp, callee.sp() + kCallPushesBytes);
  caller.set(Registers::kInstructionPointer, *return_address);
  return caller;
}

// Undoes "push %rbp; mov %rsp, %rbp".
std::optional<Registers> caller_by_frame_pointer(uint64_t frame_pointer, const ThreadState& state) {
  const auto saved = read_stack(state, frame_pointer);
  if (!saved) return std::nullopt;
  Registers on_entry;
  on_entry.set(Bp, *saved);
  on_entry.set(Sp, frame_pointer + 8);
  return caller_on_entry(on_entry, state);
}

std::optional<uint64_t> slot_of_plt_stub(std::span<const uint8_t> bytes, uint64_t address) {
  constexpr size_t kStubBytes = 16;
  bytes = bytes.first(std::min(bytes.size(), kStubBytes));
  auto next = decode(bytes, address);
  while (next && !next->jumps()) next = decode(bytes.subspan(next->end() - address), next->end());
  return next ? next->fixed_address() : std::nullopt;
}

Relocation relocation_of(uint64_t type) {
  switch (type) {
    case R_X86_64_JUMP_SLOT:
    case R_X86_64_GLOB_DAT: return Relocation::Import;
    case R_X86_64_RELATIVE: return Relocation::Relative;
    case R_X86_64_COPY: return Relocation::Copy;
    case R_X86_64_IRELATIVE: return Relocation::Resolver;
    default: return Relocation::Other;
  }
}

}  // namespace contend::isa
