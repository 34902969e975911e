#include "analysis/binary/stack/unwinder.hpp"

#include <cstring>

#include "analysis/binary/flow/operation.hpp"

namespace contend::binary {
namespace {

constexpr size_t kMostFrames = 256;

std::optional<uint64_t> frame_address_by(const FrameRule& rule, const FrameView& view) {
  if (rule.cfa_expression.empty()) {
    return (view.in_register(rule.cfa_register) + rule.cfa_offset).number();
  }
  const auto pieces = locate({rule.cfa_expression}, view);
  return pieces.empty() ? std::nullopt : pieces.front().value.number();
}

std::optional<MachineFrame> caller_by_rule(const FrameRule& rule, MachineFrame& frame,
                                           const ThreadState& state) {
  const FrameView view(frame, state);
  frame.frame_address = frame_address_by(rule, view);
  if (!frame.frame_address) return std::nullopt;
  MachineFrame caller{.registers = frame.registers, .in_call = !rule.signal_frame};
  caller.registers.known &= kPreservedRegisters;
  for (const FrameRule::Saved& saved : rule.saved) {
    Piece place{.in_memory = true, .value = Value::constant(*frame.frame_address + saved.offset)};
    if (!saved.expression.empty()) {
      const auto pieces = locate({saved.expression}, view);
      place = pieces.empty() ? Piece() : pieces.front();
    }
    // An epilogue has popped the register, and compilers do not trouble to say so.
    if (place.in_memory && place.value.offset < frame.registers.sp()) continue;
    const auto value = (place.in_memory ? view.in_memory(place.value) : place.value).number();
    if (value) {
      caller.registers.set(saved.number, *value);
    } else {
      caller.registers.forget(saved.number);
    }
  }
  if (!caller.registers.has(Registers::kInstructionPointer)) return std::nullopt;
  caller.registers.set(Registers::kStackPointer, *frame.frame_address);
  return caller;
}

// The caller of a frame that ends with a saved frame pointer, at `link`, and a return address.
std::optional<MachineFrame> caller_by_link(uint64_t link, const ProcessImage& image,
                                           const ThreadState& state) {
  const auto frame_pointer = read_stack(state, link);
  const auto return_address = read_stack(state, link + 8);
  if (!frame_pointer || !return_address || image.find(*return_address) == nullptr) {
    return std::nullopt;
  }
  MachineFrame caller{.in_call = true};
  caller.registers.set(Registers::kFramePointer, *frame_pointer);
  caller.registers.set(Registers::kStackPointer, link + 16);
  caller.registers.set(Registers::kInstructionPointer, *return_address);
  return caller;
}

std::optional<MachineFrame> caller_of(MachineFrame& frame, const ProcessImage& image,
                                      const ThreadState& state) {
  const Registers& registers = frame.registers;
  if (!registers.has(Registers::kStackPointer)) return std::nullopt;
  if (frame.module) {
    if (const FrameRule* rule = frame.module->call_frames().rule_at(frame.elf_address())) {
      return caller_by_rule(*rule, frame, state);
    }
    if (frame.module->plt_at(frame.elf_address()) != nullptr) {
      const FrameRule on_entry{.cfa_offset = 8, .saved = {{Registers::kInstructionPointer, -8}}};
      return caller_by_rule(on_entry, frame, state);
    }
  }
  const uint64_t link = registers.values[Registers::kFramePointer];
  if (!registers.has(Registers::kFramePointer) || link < registers.sp()) return std::nullopt;
  return caller_by_link(link, image, state);
}

}  // namespace

std::optional<uint64_t> read_stack(const ThreadState& state, uint64_t address) {
  const uint64_t offset = address - state.registers.sp();
  uint64_t word = 0;
  if (state.stack.size() < sizeof(word) || offset > state.stack.size() - sizeof(word)) {
    return std::nullopt;
  }
  std::memcpy(&word, state.stack.data() + offset, sizeof(word));
  return word;
}

Value FrameView::in_register(int number) const {
  if (number < 0 || number >= Registers::kCount || !frame_.registers.has(number)) return {};
  return Value::constant(frame_.registers.values[number]);
}

Value FrameView::in_memory(const Value& address) const {
  return address.number() ? Value::maybe(read_stack(state_, address.offset)) : Value();
}

std::vector<MachineFrame> unwind_frames(ModuleCache& modules, const ProcessImage& image,
                                        const ThreadState& state) {
  std::vector<MachineFrame> frames;
  frames.reserve(16);
  frames.push_back({.registers = state.registers});
  while (true) {
    MachineFrame& frame = frames.back();
    frame.module = modules.code_at(image, frame.registers.ip() - (frame.in_call ? 1 : 0));
    const auto caller = caller_of(frame, image, state);
    if (!caller || frames.size() == kMostFrames || caller->registers.sp() < frame.registers.sp() ||
        image.find(caller->registers.ip() - 1) == nullptr) {
      return frames;
    }
    frames.push_back(*caller);
  }
}

}  // namespace contend::binary
