#include "sim/litmus/lookahead.hpp"

#include <algorithm>

namespace contend::sim::litmus {
namespace {

uint64_t register_bit(int reg) { return reg == kNoRegister ? 0 : uint64_t{1} << reg; }

uint64_t live_before(const Instruction& instruction, uint64_t live) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const Operand& destination = instruction.destination;
  const Operand& source = instruction.source;
  // What feeds only dead values is dead too, such as a count of spins that nothing looks at.
  const bool changes_one_register =
      destination.is_register() && opcode != Xchg && opcode != Xadd && opcode != Cmpxchg;
  if (changes_one_register && instruction.memory_operand() == nullptr &&
      (live & (register_bit(destination.reg) | Lookahead::kFlags)) == 0) {
    return live;
  }
  const bool overwrites =
      destination.is_register() && destination.size >= 4 && instruction.only_writes_destination();
  live = overwrites ? live & ~register_bit(destination.reg) : live | register_bit(destination.reg);
  live |= register_bit(destination.index) | register_bit(source.reg) | register_bit(source.index);
  if (opcode == Cmpxchg) live |= register_bit(kAccumulator);
  const bool sets_every_flag =
      (opcode >= Add && opcode <= Test) || opcode == Neg || opcode == Xadd || opcode == Cmpxchg;
  if (sets_every_flag) live &= ~Lookahead::kFlags;
  const bool reads_flags =
      opcode == Adc || opcode == Sbb || instruction.condition != ConditionCode::Always;
  return reads_flags ? live | Lookahead::kFlags : live;
}

CellSet cells_touched(const Program& program, const Instruction& instruction) {
  const Operand* memory = instruction.memory_operand();
  if (memory == nullptr) return 0;
  if (!memory->has_fixed_address()) return ~CellSet{0};
  return cell_bit(program.checked_place(memory->value, instruction).cell);
}

}  // namespace

std::vector<Lookahead> look_ahead(const Program& program, int thread) {
  const std::vector<Instruction>& code = program.threads[thread].code;
  std::vector<Lookahead> ahead(code.size() + 1);
  for (const Observable& observable : program.question.observables) {
    if (observable.thread == thread) ahead.back().live |= register_bit(observable.reg);
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t index = code.size(); index-- > 0;) {
      const Instruction& instruction = code[index];
      const bool jumps = instruction.opcode == Opcode::Jump;
      const bool always_jumps = jumps && instruction.condition == ConditionCode::Always;
      const Lookahead& next = ahead[always_jumps ? instruction.target : index + 1];
      const Lookahead& other = jumps ? ahead[instruction.target] : next;
      const CellSet cells = cells_touched(program, instruction);
      const CellSet read = instruction.reads_memory() ? cells : 0;
      Lookahead here{next.reads | other.reads | read,
                     next.writes | other.writes | (instruction.writes_memory() ? cells : 0),
                     live_before(instruction, next.live | other.live)};
      if (!instruction.applies_invalidations()) {
        const CellSet later = next.stale_reads | other.stale_reads;
        here.stale_reads = later | read;
        here.stale_rereads = next.stale_rereads | other.stale_rereads | (later & read);
      }
      changed |= here != ahead[index];
      ahead[index] = here;
    }
  }
  return ahead;
}

bool loop_only_waits(const Thread& thread, int index, bool writes_pile_up) {
  const auto makes_nothing_new = [&](const Instruction& instruction) {
    if (instruction.writes_memory() && (writes_pile_up || !instruction.locked)) return false;
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const bool counts = (opcode >= Lea && opcode <= Sbb) || opcode == Inc || opcode == Dec;
    return !counts && opcode != Xadd;
  };
  const auto code = thread.code.begin();
  return std::all_of(code + code[index].target, code + index, makes_nothing_new);
}

}  // namespace contend::sim::litmus
