#include "symbols/decode/spilled_pointer.hpp"

#include <algorithm>

namespace contend {
namespace {

constexpr int kSpillBase = Registers::kStackPointer;

bool spills(const Instruction& instruction, int number) {
  const Formula& value = instruction.left.formula;
  return instruction.opcode == Opcode::Move && instruction.stores() &&
         instruction.access_size == sizeof(uint64_t) &&
         instruction.left.kind == Operand::Kind::Computed && value.base == number;
}

// The store that put a register's value on the stack, on the only way to an instruction.
const Instruction* spill_before(const Listing& code, size_t index, int number) {
  constexpr size_t kFarthestSpill = 48;
  std::vector<uint64_t> overwritten;
  for (size_t back = 0; back < kFarthestSpill; ++back) {
    const std::vector<Listing::Predecessor> ways = code.predecessors(index);
    if (ways.size() != 1) return nullptr;
    index = ways[0].index;
    const Instruction& earlier = code[index];
    const uint32_t changed = earlier.written | ways[0].unreliable;
    if (earlier.flow == Flow::Call || (changed & (1U << number | 1U << kSpillBase)) != 0)
      return nullptr;
    const Formula& slot = earlier.access_address;
    if (!earlier.stores() || slot.base != kSpillBase) continue;
    if (slot.index >= 0 || earlier.access_size > sizeof(uint64_t)) return nullptr;
    const uint64_t word = slot.constant / sizeof(uint64_t);
    if (spills(earlier, number) && std::ranges::count(overwritten, word) == 0) return &earlier;
    overwritten.push_back(word);
  }
  return nullptr;
}

}  // namespace

std::optional<uint64_t> address_by_spilled_pointer(const Listing& code, const Path& path,
                                                   size_t step, const ThreadState& state) {
  const Instruction& access = *path.steps[step].instruction;
  const int8_t pointer = access.access_address.base;
  const auto index = code.index_of(access.address);
  const Instruction* spill = pointer >= 0 && index ? spill_before(code, *index, pointer) : nullptr;
  if (spill == nullptr) return std::nullopt;
  // As if the code had loaded the copy again just before.
  const Instruction reload{.access_size = sizeof(uint64_t),
                           .access_address = spill->access_address,
                           .written = 1U << pointer,
                           .opcode = Opcode::Move,
                           .result = pointer,
                           .left = {.kind = Operand::Kind::Loaded}};
  std::vector<PathStep> steps{{&reload}};
  steps.insert(steps.end(), path.steps.begin() + long(step), path.steps.begin() + long(path.now));
  return addresses_along(steps, steps.size(), state)[1];
}

}  // namespace contend
