#include "sim/litmus/explain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/litmus/shortest.hpp"

namespace contend::sim::litmus {
namespace {

class StepDescriber {
 public:
  explicit StepDescriber(const Machine& machine) : machine_(machine), program_(machine.program()) {}

  MachineView view(const State& state) const {
    MachineView view;
    for (int cell = 0; cell < std::ssize(program_.initial_memory); ++cell) {
      append_cell(view.memory, cell, state.words[cell]);
    }
    for (int thread = 0; thread < machine_.thread_count(); ++thread) {
      const Core& core = state.cores[thread];
      const auto done = std::span(program_.threads[thread].code).first(core.pc);
      const int listed = core.pc - int(std::ranges::count(done, "", &Instruction::text));
      CoreView& shown = view.cores.emplace_back(CoreView{listed, used_registers(state, thread)});
      for (const BufferedStore& store : core.buffer) {
        shown.buffer.push_back({program_.name_of(store.place), value(store.place, store.value)});
      }
      for (const Invalidation& entry : core.queue) {
        append_cell(shown.queue, entry.cell, entry.stale_bits);
      }
    }
    return view;
  }

  Step take(State& state, Move move) const {
    const State before = state;
    const Effect effect = machine_.apply(state, move);
    Step step{.thread = move.thread, .after = view(state)};
    if (move.kind == Move::Kind::Drain) {
      step.kind = Step::Kind::Drain;
      step.action = "drain " + assignment(effect.place, *effect.stored);
      step.reason = drain_reason(before, state, move);
      return step;
    }
    if (effect.source == Effect::Source::StaleCopy) {
      // The machine forgets a stale copy that will not be read again, but this step is about it.
      step.after.cores[move.thread].queue = view(before).cores[move.thread].queue;
    }
    const int pc = before.cores[move.thread].pc;
    const Instruction& instruction = program_.threads[move.thread].code[pc];
    step.action = instruction.text;
    step.reason = instruction.memory_operand() != nullptr
                      ? access_reason(before, move.thread, instruction, effect)
                      : other_reason(instruction, state.cores[move.thread].pc != pc + 1);
    return step;
  }

 private:
  std::string value(const Place& place, uint64_t bits) const {
    const bool is_signed = program_.variable_at(place.cell).type.is_signed;
    return program_.format_value(is_signed ? sign_extended(bits, place.size) : int64_t(bits));
  }

  std::string assignment(const Place& place, uint64_t bits) const {
    return program_.name_of(place) + "=" + value(place, bits);
  }

  void append_cell(std::vector<NamedValue>& list, int cell, uint64_t bits) const {
    const Variable& variable = program_.variable_at(cell);
    const int size = variable.length > 0 ? variable.type.size : kCellBytes;
    const int bytes_left = variable.bytes() - (cell - variable.first_cell) * kCellBytes;
    for (int offset = 0; offset < std::min(bytes_left, kCellBytes); offset += size) {
      const Place place{cell, offset, size};
      list.push_back({program_.name_of(place),
                      program_.format_value(variable.type.read(place.extract(bits)))});
    }
  }

  std::vector<NamedValue> used_registers(const State& state, int thread) const {
    const Thread& owner = program_.threads[thread];
    std::vector<NamedValue> shown;
    for (int reg = 0; reg < std::ssize(owner.register_names); ++reg) {
      const bool is_used = std::ranges::any_of(owner.code, [&](const Instruction& instruction) {
        return instruction.destination.reg == reg || instruction.source.reg == reg ||
               (instruction.opcode == Opcode::Cmpxchg && reg == kAccumulator);
      });
      if (!is_used || owner.register_names[reg].empty()) continue;
      const int64_t held = ValueType{}.read(machine_.registers(state, thread)[reg]);
      shown.push_back({owner.register_names[reg], program_.format_value(held)});
    }
    return shown;
  }

  std::string drain_reason(const State& before, const State& after, Move move) const {
    std::string reason = machine_.options().model == Model::Sc
                             ? "The instruction's write, a separate access, reaches memory."
                             : "The store leaves the buffer and reaches memory.";
    if (move.choice > 0) {
      const BufferedStore& passed = before.cores[move.thread].buffer[0];
      reason += fmt::format(" It overtakes the older {}.", assignment(passed.place, passed.value));
    }
    for (int thread = 0; thread < machine_.thread_count(); ++thread) {
      if (after.cores[thread].queue.size() <= before.cores[thread].queue.size()) continue;
      reason += fmt::format(" {} only queues the invalidation.", program_.threads[thread].name);
    }
    return reason;
  }

  std::string access_reason(const State& before, int thread, const Instruction& instruction,
                            const Effect& effect) const {
    if (instruction.opcode == Opcode::Acquire)
      return "The monitor is free, so the thread takes it.";
    if (instruction.opcode == Opcode::Await) return "The other thread has got that far.";
    const std::string stored = effect.stored ? assignment(effect.place, *effect.stored) : "";
    if (instruction.locked) {
      return fmt::format("With its buffer empty, it reads {} and writes {} in one step.",
                         assignment(effect.place, *effect.loaded), stored);
    }
    std::string reason = effect.loaded ? load_reason(before, thread, effect) : "";
    if (!effect.stored) return reason;
    if (!reason.empty()) reason += ' ';
    if (effect.repeats) return reason + stored + " is in the store buffer already.";
    if (!effect.buffered) return reason + "Writes " + stored + " to memory.";
    return reason + stored +
           (machine_.options().model == Model::Sc
                ? " is still to be written, as there is no LOCK."
                : " waits in the store buffer, where no other core sees it.");
  }

  std::string load_reason(const State& before, int thread, const Effect& effect) const {
    const std::string read = "Reads " + assignment(effect.place, *effect.loaded);
    if (effect.source == Effect::Source::OwnBuffer) return read + " from its own store buffer.";
    if (effect.source == Effect::Source::StaleCopy) {
      return read + " from its stale copy: the invalidation is still in its queue.";
    }
    for (int other = 0; other < machine_.thread_count(); ++other) {
      for (const BufferedStore& store : before.cores[other].buffer) {
        if (other == thread || store.place.cell != effect.place.cell) continue;
        return fmt::format("{} from memory: {} has not yet left {}.", read,
                           assignment(store.place, store.value), program_.threads[other].name);
      }
    }
    return read + " from memory.";
  }

  std::string other_reason(const Instruction& instruction, bool jumped) const {
    const bool is_weak = machine_.options().model == Model::Weak;
    switch (instruction.opcode) {
      case Opcode::Jump: return jumped ? "Jumps." : "Goes on.";
      case Opcode::Mfence:
        return is_weak ? "Has waited for its buffer to drain, and applies its invalidations."
                       : "Has waited for its buffer to drain.";
      case Opcode::Sfence:
        return "Keeps later stores behind earlier ones. Loads do not wait for it.";
      case Opcode::Lfence:
        return is_weak ? "Applies its queued invalidations. It does not drain the buffer."
                       : "Loads are in order already, and it does not drain the buffer.";
      default: return "Touches no memory.";
    }
  }

  const Machine& machine_;
  const Program& program_;
};

}  // namespace

Listing listing_of(const Thread& thread) {
  std::vector<std::string> texts;
  for (const Instruction& instruction : thread.code) {
    if (!instruction.text.empty()) texts.push_back(instruction.text);
  }
  return {thread.name, texts, texts};
}

Explanation explain_moves(const Machine& machine, const std::vector<Move>& moves) {
  const StepDescriber describer(machine);
  State state = machine.initial_state();
  Explanation explanation{.start = describer.view(state)};
  for (const Thread& thread : machine.program().threads) {
    explanation.code.push_back(listing_of(thread));
  }
  for (const Move& move : moves) {
    Step step = describer.take(state, move);
    if (!step.action.empty()) explanation.steps.push_back(std::move(step));
  }
  return explanation;
}

std::optional<Explanation> explain(const Program& program, const Options& options) {
  const Machine machine(program, options);
  const auto moves = shortest_execution(machine);
  if (!moves) return std::nullopt;
  Explanation explanation = explain_moves(machine, *moves);
  State state = machine.initial_state();
  for (const Move& move : *moves) machine.apply(state, move);
  Outcome outcome = machine.final_values(state);
  program.question.admit(outcome);
  explanation.outcome = program.format_outcome(outcome);
  return explanation;
}

}  // namespace contend::sim::litmus
