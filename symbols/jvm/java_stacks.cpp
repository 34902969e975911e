#include "symbols/jvm/java_stacks.hpp"

#include <utility>

#include "symbols/isa/isa.hpp"

namespace contend::jvm {
namespace {

constexpr size_t kMostFrames = 256;

// The interpreter keeps its place in a register, and saves it in the frame when it calls.
std::optional<Scope> interpreted_scope(JavaMethods& methods, const ThreadState& state,
                                       const Registers& frame, bool is_innermost) {
  const uint64_t fp = frame.values[Registers::kFramePointer];
  const auto slot = [&](int offset) { return isa::read_stack(state, fp + offset).value_or(0); };
  const uint64_t address = slot(isa::kHotSpotFrame.method);
  auto method = address != 0 ? methods.method_at(address) : nullptr;
  if (!method) return std::nullopt;
  uint64_t index = slot(isa::kHotSpotFrame.bytecode) - method->bytecodes;
  for (int number = 0; is_innermost && number < isa::kGeneralRegisters; ++number) {
    if (frame.has(number) && frame.values[number] - method->bytecodes < method->code.size())
      index = frame.values[number] - method->bytecodes;
  }
  return Scope{method, index < method->code.size() ? int(index) : 0};
}

std::optional<Registers> caller_of_interpreted(const ThreadState& state, const Registers& frame) {
  const uint64_t fp = frame.values[Registers::kFramePointer];
  auto caller = isa::caller_by_frame_pointer(fp, state);
  const auto sp = isa::read_stack(state, fp + isa::kHotSpotFrame.caller_stack_pointer);
  if (caller) caller->set(Registers::kStackPointer, sp.value_or(0));
  return caller;
}

std::optional<Registers> caller_of_compiled(const CodeBlob& blob, const ThreadState& state,
                                            const Registers& frame) {
  if (blob.frame_bytes == 0) return std::nullopt;
  return isa::caller_by_frame_pointer(frame.sp() + blob.frame_bytes - isa::kHotSpotFrame.end,
                                      state);
}

// A sample may find a frame half built or half gone, and a stub may have none. The first reading
// that leads back into the code cache is taken.
std::optional<Registers> caller_of_innermost(const JavaCode& code, const CodeBlob& blob,
                                             const ThreadState& state, const Registers& frame) {
  const auto whole = caller_of_compiled(blob, state, frame);
  for (const auto& caller :
       {frame.ip() >= blob.frame_built ? whole : std::nullopt, isa::caller_on_entry(frame, state),
        isa::caller_by_frame_pointer(frame.sp(), state), whole,
        isa::caller_by_frame_pointer(frame.values[Registers::kFramePointer], state)}) {
    if (caller && code.contains(caller->ip())) return caller;
  }
  return std::nullopt;
}

}  // namespace

std::vector<uint64_t> walk_java_frames(JavaCode& code, JavaMethods& methods,
                                       const ThreadState& state, const Registers& first,
                                       bool is_innermost) {
  std::vector<uint64_t> addresses;
  bool may_release = !is_innermost;
  std::optional<Registers> frame = first;
  for (uint64_t below = 0; frame && frame->sp() > below && addresses.size() < kMostFrames;) {
    const bool running = std::exchange(is_innermost, false);
    const auto blob = code.blob_at(frame->ip());
    // Java frames end at the stub through which the JVM called them.
    if (!blob || (!running && !blob->is_interpreter() && blob->frame_bytes == 0)) break;
    below = frame->sp();
    if (running || !blob->is_interpreter()) {
      code.note(frame->ip(), may_release);
      addresses.push_back(frame->ip());
    }
    may_release = !blob->method && blob->name.find("monitor") != std::string::npos;
    if (blob->is_interpreter()) {
      auto scope = interpreted_scope(methods, state, *frame, running);
      if (!scope) break;
      // It steps past monitorenter before it asks the JVM for the lock.
      const Scope before{scope->method, scope->index - 1};
      if (addresses.empty() && scope->index > 0 && before.enters_monitor()) scope = before;
      addresses.push_back(code.note_interpreted(*scope));
      frame = caller_of_interpreted(state, *frame);
    } else {
      frame = running ? caller_of_innermost(code, *blob, state, *frame)
                      : caller_of_compiled(*blob, state, *frame);
    }
  }
  return addresses;
}

}  // namespace contend::jvm
