#include "analysis/locks/jvm/java_stacks.hpp"

#include <algorithm>

#include "analysis/binary/stack/unwinder.hpp"

namespace contend::jvm {
namespace {

// Offsets from an interpreted frame's frame pointer, from HotSpot's frame_x86.hpp.
constexpr int kCallerStackPointer = -1 * 8;
constexpr int kMethodSlot = -3 * 8;
constexpr int kBytecodeSlot = -8 * 8;

struct JavaRegisters {
  uint64_t pc = 0;
  uint64_t sp = 0;
  uint64_t fp = 0;
};

uint64_t slot(const ThreadState& state, uint64_t address) {
  return binary::read_stack(state, address).value_or(0);
}

Stack walk(JavaCode& code, const ThreadState& state, JavaRegisters at) {
  Stack stack;
  for (uint64_t below = 0; at.pc != 0 && at.sp > below;) {
    below = at.sp;
    const CodePlace& place = code.place_at(at.pc);
    if (place.interpreted) {
      const auto frame = code.interpreted_frame(slot(state, at.fp + kMethodSlot),
                                                slot(state, at.fp + kBytecodeSlot));
      if (!frame) break;
      stack.push_back(*frame);
      at = {slot(state, at.fp + 8), slot(state, at.fp + kCallerStackPointer), slot(state, at.fp)};
    } else {
      if (place.frame_bytes == 0) break;
      stack.insert(stack.end(), place.frames.begin(), place.frames.end());
      const uint64_t caller = at.sp + place.frame_bytes;
      at = {slot(state, caller - 8), caller, slot(state, caller - 16)};
    }
  }
  return stack;
}

}  // namespace

Stack JavaStacks::take_java_frames(const ProcessImage& image, const FutexSample& sample,
                                   std::vector<uint64_t>& addresses) {
  constexpr uint64_t kRememberNs = 5'000'000'000;
  const auto in_libjvm = [&](uint64_t address) {
    const Mapping* mapping = image.find(address);
    return mapping != nullptr && mapping->path.ends_with("/libjvm.so");
  };
  const auto first = std::ranges::find_if(addresses, in_libjvm);
  if (first == addresses.end() || !reader_) return {};
  const Mapping& libjvm = *image.find(*first);
  auto jvm = jvms_.find({image.pid, libjvm.start});
  if (jvm == jvms_.end()) {
    Jvm fresh{JavaCode(VmMemory(reader_, image.pid, libjvm)), sample.time_ns};
    jvm = jvms_.emplace(std::pair(image.pid, libjvm.start), std::move(fresh)).first;
  }
  if (sample.time_ns > jvm->second.remembered_since_ns + kRememberNs) {
    jvm->second.code.forget();
    jvm->second.remembered_since_ns = sample.time_ns;
  }

  const auto java = std::find_if_not(first, addresses.end(), in_libjvm);
  if (java == addresses.end()) return {};
  const Registers last =
      symbolizer_.frame_registers(image, sample.state).at(java - addresses.begin());
  Stack stack = walk(jvm->second.code, sample.state,
                     {*java, last.sp(), last.values[Registers::kFramePointer]});
  if (!stack.empty()) addresses.erase(java, addresses.end());
  return stack;
}

}  // namespace contend::jvm
