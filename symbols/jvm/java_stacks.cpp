#include "symbols/jvm/java_stacks.hpp"

#include <algorithm>

#include "symbols/isa/isa.hpp"

namespace contend::jvm {
namespace {

Stack walk(JavaCode& code, const ThreadState& state, std::optional<Registers> at) {
  const isa::HotSpotFrame& layout = isa::kHotSpotFrame;
  Stack stack;
  for (uint64_t below = 0; at && at->ip() != 0 && at->sp() > below;) {
    below = at->sp();
    const CodePlace& place = code.place_at(at->ip());
    if (place.interpreted) {
      const uint64_t fp = at->values[Registers::kFramePointer];
      const auto slot = [&](int offset) { return isa::read_stack(state, fp + offset).value_or(0); };
      const auto frame = code.interpreted_frame(slot(layout.method), slot(layout.bytecode));
      if (!frame) break;
      stack.push_back(*frame);
      at = isa::caller_by_frame_pointer(fp, state);
      if (at) at->set(Registers::kStackPointer, slot(layout.caller_stack_pointer));
    } else {
      if (place.frame_bytes == 0) break;
      stack.insert(stack.end(), place.frames.begin(), place.frames.end());
      at = isa::caller_by_frame_pointer(at->sp() + place.frame_bytes - layout.end, state);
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
  Registers last = symbolizer_.frame_registers(image, sample.state).at(java - addresses.begin());
  last.set(Registers::kInstructionPointer, *java);
  Stack stack = walk(jvm->second.code, sample.state, last);
  if (!stack.empty()) addresses.erase(java, addresses.end());
  return stack;
}

}  // namespace contend::jvm
