#include "analysis/binary/decode/register_trail.hpp"

#include <bit>
#include <cstring>
#include <utility>

namespace contend {
namespace {

std::optional<uint64_t> evaluate(const Formula& formula, const Registers& registers) {
  uint64_t value = formula.constant;
  if (formula.base >= 0) {
    if (!registers.has(formula.base)) return std::nullopt;
    value += registers.values[formula.base];
  }
  if (formula.index >= 0) {
    if (!registers.has(formula.index)) return std::nullopt;
    value += registers.values[formula.index] * formula.scale;
  }
  return value & formula.mask;
}

std::optional<uint64_t> compute(const Instruction& instruction, const Registers& registers) {
  const auto value = evaluate(instruction.result_formula, registers);
  const auto operand = evaluate(instruction.operand, registers);
  if (!value || !operand) return std::nullopt;
  const uint64_t width = instruction.result_formula.mask;
  switch (instruction.operation) {
    case Operation::Multiply: return (*value * *operand) & width;
    case Operation::ShiftRight: return *value >> (*operand & 63);
    case Operation::And: return *value & *operand;
    case Operation::Or: return (*value | *operand) & width;
    case Operation::Xor: return (*value ^ *operand) & width;
    case Operation::None: break;
  }
  return value;
}

// The registers before an instruction, from those after. A sum can be solved for its base.
Registers undo(const Instruction& instruction, const Registers& after) {
  Registers before = after;
  before.known &= ~instruction.written;
  Formula rest = instruction.result_formula;
  const int base = std::exchange(rest.base, -1);
  const bool keeps_all_bits = rest.mask == ~uint64_t{0};
  const bool counts_in_32_bits =
      rest.mask == UINT32_MAX && base == instruction.result && !instruction.result_sign_extends;
  if (instruction.result < 0 || !after.has(instruction.result) || base < 0 || before.has(base) ||
      instruction.operation != Operation::None || !(keeps_all_bits || counts_in_32_bits)) {
    return before;
  }
  if (const auto added = evaluate(rest, before)) {
    before.set(base, (after.values[instruction.result] - *added) & rest.mask);
  }
  return before;
}

class Replay {
 public:
  Replay(std::span<const PathStep> path, const ThreadState& state, const PointerReader& reader)
      : path_(path), state_(state), reader_(reader) {}

  Registers redo(const Instruction& instruction, const Registers& before) const {
    Registers after = before;
    after.known &= ~instruction.written;
    if (instruction.result < 0) return after;
    auto value =
        instruction.result_is_loaded ? load(instruction, before) : compute(instruction, before);
    if (value && instruction.result_sign_extends) value = uint64_t(int64_t(int32_t(*value)));
    if (value) after.set(instruction.result, *value);
    return after;
  }

 private:
  std::optional<uint64_t> load(const Instruction& instruction, const Registers& before) const {
    const auto address = evaluate(instruction.access_address, before);
    if (!address || path_writes(instruction.access_address)) return std::nullopt;
    const uint64_t depth = *address - state_.registers.sp();
    std::optional<uint64_t> value;
    if (depth < state_.stack.size() && state_.stack.size() - depth >= sizeof(uint64_t)) {
      std::memcpy(&value.emplace(), &state_.stack[depth], sizeof(uint64_t));
    } else if (reader_) {
      value = reader_(*address);
    }
    if (value) *value &= instruction.result_formula.mask;
    return value;
  }

  // Memory is seen at one moment only, so a word that the path changes may have held anything.
  bool path_writes(const Formula& address) const {
    const bool is_slot = address.base < 0 || address.base == Registers::kStackPointer ||
                         address.base == Registers::kFramePointer;
    return is_slot && std::ranges::any_of(path_, [&](const PathStep& step) {
             const Instruction& other = *step.instruction;
             return other.access_size != 0 && writes(other.kind) && other.access_address == address;
           });
  }

  std::span<const PathStep> path_;
  const ThreadState& state_;
  const PointerReader& reader_;
};

void fill_gaps(Registers& registers, const Registers& more) {
  for (uint32_t gaps = more.known & ~registers.known; gaps != 0; gaps &= gaps - 1) {
    const int number = std::countr_zero(gaps);
    registers.set(number, more.values[number]);
  }
}

}  // namespace

// Going backward loses whatever an instruction overwrote. Coming forward again recovers much of it,
// as when a pointer is computed and then replaced by what it points to.
std::vector<std::optional<uint64_t>> addresses_along(std::span<const PathStep> path, size_t now,
                                                     const ThreadState& state,
                                                     const PointerReader& read_pointer) {
  std::vector<Registers> before(path.size() + 1);
  before[now] = state.registers;
  for (size_t i = now; i-- > 0;) {
    Registers after = before[i + 1];
    after.known &= ~path[i].unreliable;
    before[i] = undo(*path[i].instruction, after);
  }
  const Replay replay(path, state, read_pointer);
  std::vector<std::optional<uint64_t>> addresses(path.size());
  for (size_t i = 0; i < path.size(); ++i) {
    const Instruction& instruction = *path[i].instruction;
    if (instruction.access_size != 0)
      addresses[i] = evaluate(instruction.access_address, before[i]);
    fill_gaps(before[i + 1], replay.redo(instruction, before[i]));
  }
  return addresses;
}

}  // namespace contend
