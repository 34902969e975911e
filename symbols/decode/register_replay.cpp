#include "symbols/decode/register_replay.hpp"

#include <bit>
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
  const auto value = evaluate(instruction.left.formula, registers);
  if (!value || instruction.moves()) return value;
  const auto operand = evaluate(instruction.right.formula, registers);
  if (!operand || instruction.right.kind != Operand::Kind::Computed) return std::nullopt;
  const uint64_t width = instruction.left.formula.mask;
  switch (instruction.opcode) {
    case Opcode::Multiply: return (*value * *operand) & width;
    case Opcode::ShiftRight: return *value >> (*operand & 63);
    case Opcode::And: return *value & *operand;
    case Opcode::Or: return (*value | *operand) & width;
    case Opcode::Xor: return (*value ^ *operand) & width;
    default: return std::nullopt;
  }
}

// The registers before an instruction, from those after. A sum can be solved for its base.
Registers undo(const Instruction& instruction, const Registers& after) {
  Registers before = after;
  before.known &= ~instruction.written;
  Formula rest = instruction.left.formula;
  const int base = std::exchange(rest.base, -1);
  const bool keeps_all_bits = rest.mask == ~uint64_t{0};
  const bool counts_in_32_bits =
      rest.mask == UINT32_MAX && base == instruction.result && !instruction.result_sign_extends;
  if (!instruction.assigns_formula() || !after.has(instruction.result) || base < 0 ||
      before.has(base) || !(keeps_all_bits || counts_in_32_bits)) {
    return before;
  }
  if (const auto added = evaluate(rest, before)) {
    before.set(base, (after.values[instruction.result] - *added) & rest.mask);
  }
  return before;
}

// Memory is seen at one moment only, so a word that the path changes may have held anything.
bool path_writes(std::span<const PathStep> path, const Formula& address) {
  const bool is_slot = address.base < 0 || address.base == Registers::kStackPointer ||
                       address.base == Registers::kFramePointer;
  return is_slot && std::ranges::any_of(path, [&](const PathStep& step) {
           return step.instruction->stores() && step.instruction->access_address == address;
         });
}

// The registers after an instruction, from those before. `load` gives the word that it accesses.
Registers redo(const Instruction& instruction, const Registers& before, const auto& load) {
  Registers after = before;
  after.known &= ~instruction.written;
  if (instruction.result < 0) return after;
  std::optional<uint64_t> value;
  if (instruction.left.kind == Operand::Kind::Computed) {
    value = compute(instruction, before);
  } else if (instruction.left.kind == Operand::Kind::Loaded && instruction.moves()) {
    value = load();
    if (value) *value &= instruction.left.formula.mask;
  }
  if (value && instruction.result_sign_extends) value = uint64_t(int64_t(int32_t(*value)));
  if (value) after.set(instruction.result, *value);
  return after;
}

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
  std::vector<std::optional<uint64_t>> addresses(path.size());
  for (size_t i = 0; i < path.size(); ++i) {
    const Instruction& instruction = *path[i].instruction;
    if (instruction.access_size != 0)
      addresses[i] = evaluate(instruction.access_address, before[i]);
    const auto load = [&, &address = addresses[i]]() -> std::optional<uint64_t> {
      if (!address || path_writes(path, instruction.access_address)) return std::nullopt;
      const auto word = isa::read_stack(state, *address);
      return !word && read_pointer ? read_pointer(*address) : word;
    };
    fill_gaps(before[i + 1], redo(instruction, before[i], load));
  }
  return addresses;
}

}  // namespace contend
