#include "sim/litmus/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/store_buffer.hpp"

namespace contend::sim::litmus {
namespace {

bool stalls_until_drained(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Mfence: return waits_for_drain(Fence::Mfence);
    case Opcode::Sfence: return waits_for_drain(Fence::Sfence);
    case Opcode::Lfence: return waits_for_drain(Fence::Lfence);
    default: return instruction.locked && waits_for_drain(Fence::LockAdd);
  }
}

// The range of a queue that is about one cell.
auto queued_for(const std::vector<Invalidation>& queue, int cell) {
  return std::pair(std::ranges::lower_bound(queue, cell, {}, &Invalidation::cell),
                   std::ranges::upper_bound(queue, cell, {}, &Invalidation::cell));
}

struct Forwarded {
  uint64_t bits = 0;
  uint64_t mask = 0;
};

// Each byte of a load comes from the youngest buffered store that has it.
Forwarded forward_from(const std::vector<BufferedStore>& buffer, const Place& place) {
  Forwarded forwarded;
  for (int offset = place.offset; !buffer.empty() && offset < place.offset + place.size; ++offset) {
    const uint64_t byte = Place{place.cell, offset, 1}.mask();
    const auto index = forwarding_entry(buffer, [&](const BufferedStore& store) {
      return store.place.cell == place.cell && (store.place.mask() & byte) != 0;
    });
    if (!index) continue;
    forwarded.bits |= buffer[*index].place.insert(0, buffer[*index].value) & byte;
    forwarded.mask |= byte;
  }
  return forwarded;
}

}  // namespace

Error state_limit_error(const Program& program, const Options& options) {
  return {program.file,
          fmt::format("the search on {} stopped at the limit of {} states, so there is no answer",
                      name_of(options.model), options.state_limit),
          "Use fewer threads or accesses, lower --loop-bound, or raise --max-states."};
}

Place place_of(const Program& program, const Observable& observable) {
  const int size = observable.type.declared ? observable.type.size : kCellBytes;
  return *program.place_of(address_of(observable.variable) + observable.element * size, size);
}

Machine::Machine(const Program& program, const Options& options)
    : program_(program), options_(options), drains_in_order_(options.model != Model::Weak) {
  size_t words = program.initial_memory.size();
  for (const Thread& thread : program.threads) {
    first_register_.push_back(words);
    words += thread.initial_registers.size();
    ahead_.push_back(look_ahead(program, int(ahead_.size())));
    auto& bounded = bounded_.emplace_back();
    for (const Instruction& instruction : thread.code) {
      const int index = int(bounded.size());
      bounded.push_back(instruction.opcode == Opcode::Jump && instruction.target <= index &&
                        !loop_only_waits(thread, index, options.model == Model::Weak));
      drains_in_order_ &= !instruction.non_temporal;
    }
  }
  first_register_.push_back(words);
  for (const Observable& observable : program.question.observables) {
    const bool in_memory = observable.thread < 0;
    observed_places_.push_back(in_memory ? place_of(program, observable) : Place{});
    if (in_memory) observed_cells_ |= cell_bit(observed_places_.back().cell);
  }
}

State Machine::initial_state() const {
  State state{program_.initial_memory, std::vector<Core>(program_.threads.size())};
  for (const Thread& thread : program_.threads) {
    std::ranges::copy(thread.initial_registers, std::back_inserter(state.words));
  }
  return state;
}

std::span<const uint64_t> Machine::registers(const State& state, int thread) const {
  return {&state.words[first_register_[thread]],
          first_register_[thread + 1] - first_register_[thread]};
}

// An unlocked read-modify-write is two accesses even on sc, so its store waits in the buffer.
bool Machine::writes_at_once(const Instruction& instruction) const {
  return instruction.locked || (options_.model == Model::Sc && !instruction.reads_memory());
}

NextInstruction Machine::next_instruction(const State& state, int thread) const {
  using enum NextInstruction::Status;
  const Core& core = state.cores[thread];
  const std::vector<Instruction>& code = program_.threads[thread].code;
  if (core.pc == std::ssize(code)) return {Finished};
  const Instruction& instruction = code[core.pc];
  if (!core.buffer.empty() && (options_.model == Model::Sc || stalls_until_drained(instruction))) {
    return {Draining};
  }
  NextInstruction next{Private};
  // A loop that may never end must come back to the search, which notices repeated states.
  const bool may_spin = instruction.opcode == Opcode::Jump && instruction.target <= core.pc;
  if (may_spin) next.status = Shared;
  if (options_.model == Model::Weak && instruction.applies_invalidations()) {
    next = {Shared, ahead(state, thread).reads};
  }
  const Operand* memory = instruction.memory_operand();
  if (memory == nullptr) return next;

  const Place place =
      program_.checked_place(effective_address(*memory, registers(state, thread)), instruction);
  const bool is_zero = place.extract(state.words[place.cell]) == 0;
  if (instruction.opcode == (is_zero ? Opcode::Await : Opcode::Acquire)) {
    return {Waiting, cell_bit(place.cell)};
  }
  if (instruction.writes_memory() && writes_at_once(instruction))
    next.writes = cell_bit(place.cell);
  if (instruction.reads_memory()) {
    next.reads |= cell_bit(place.cell);
    if (!core.queue.empty() && !instruction.locked &&
        forward_from(core.buffer, place).mask != place.mask()) {
      next.choices += int(std::ranges::count(core.queue, place.cell, &Invalidation::cell));
    }
  }
  if ((next.reads | next.writes) != 0) next.status = Shared;
  return next;
}

bool Machine::may_drain(const Core& core, int index) const {
  const auto must_follow = [&](const BufferedStore& older, const BufferedStore& store) {
    const bool both_ordered =
        options_.model != Model::Weak && !older.non_temporal && !store.non_temporal;
    return both_ordered || older.place.cell == store.place.cell ||
           older.later_fences > store.later_fences;
  };
  return sim::may_drain(core.buffer, index,
                        drains_in_order_ ? DrainOrder::Fifo : DrainOrder::PerLocation, must_follow);
}

Effect Machine::apply(State& state, Move move) const {
  if (move.kind == Move::Kind::Execute) return execute(state, move.thread, move.choice);
  auto& buffer = state.cores[move.thread].buffer;
  const BufferedStore store = buffer[move.choice];
  buffer.erase(buffer.begin() + move.choice);
  write_memory(state, move.thread, store.place, store.value);
  return {.place = store.place, .stored = store.value};
}

int Machine::run_private(State& state, int thread) const {
  int steps = 0;
  for (; next_instruction(state, thread).status == NextInstruction::Status::Private; ++steps) {
    execute(state, thread, 0);
  }
  return steps;
}

Effect Machine::execute(State& state, int thread, int choice) const {
  Core& core = state.cores[thread];
  const Instruction& instruction = program_.threads[thread].code[core.pc];
  const std::span own(&state.words[first_register_[thread]], registers(state, thread).size());
  Effect effect;
  if (instruction.applies_invalidations()) core.queue.clear();
  if (const Operand* memory = instruction.memory_operand()) {
    effect.place = program_.checked_place(effective_address(*memory, own), instruction);
  }
  if (instruction.reads_memory()) load(state, thread, choice, effect);
  const uint64_t result = compute(instruction, effect.loaded.value_or(0), own, core.flags);
  if (instruction.writes_memory()) {
    effect.stored = result;
    effect.buffered = !writes_at_once(instruction);
    if (effect.buffered) {
      const BufferedStore store{effect.place, instruction.non_temporal, 0, result};
      effect.repeats =
          options_.loop_bound == kNoLoopBound && repeats_buffered_store(state, thread, store);
      if (!effect.repeats) core.buffer.push_back(store);
    } else {
      write_memory(state, thread, effect.place, result);
    }
  }
  if (instruction.opcode == Opcode::Sfence && !drains_in_order_ && !core.buffer.empty() &&
      core.buffer.back().later_fences == 0) {
    for (BufferedStore& store : core.buffer) ++store.later_fences;
  }
  if (instruction.opcode == Opcode::Jump && core.flags.satisfy(instruction.condition)) {
    jump(state, thread, instruction);
  } else {
    ++core.pc;
  }
  if (options_.reduce && !core.queue.empty()) {
    const CellSet wanted = ahead(state, thread).reads;
    std::erase_if(core.queue, [&](auto& entry) { return (wanted & cell_bit(entry.cell)) == 0; });
  }
  return effect;
}

// Draining the second of two equal stores changes nothing, unless another thread writes in between.
bool Machine::repeats_buffered_store(const State& state, int thread,
                                     const BufferedStore& store) const {
  const auto is_to_cell = [&](const BufferedStore& other) {
    return other.place.cell == store.place.cell;
  };
  for (int other = 0; other < thread_count(); ++other) {
    if (other != thread && ((ahead(state, other).writes & cell_bit(store.place.cell)) != 0 ||
                            std::ranges::any_of(state.cores[other].buffer, is_to_cell))) {
      return false;
    }
  }
  const std::vector<BufferedStore>& buffer = state.cores[thread].buffer;
  const auto index = forwarding_entry(buffer, is_to_cell);
  return index && buffer[*index].place.mask() == store.place.mask() &&
         buffer[*index].value == store.value && buffer[*index].non_temporal == store.non_temporal;
}

// Whether queueing the entry would let the thread read anything that it could not read without.
bool Machine::may_read_stale(const State& state, int thread, const Invalidation& entry) const {
  const Lookahead& next = ahead(state, thread);
  const CellSet cell = cell_bit(entry.cell);
  if (options_.loop_bound != kNoLoopBound) return (next.reads & cell) != 0;
  if ((next.stale_rereads & cell) != 0) return true;
  const auto [oldest, end] = queued_for(state.cores[thread].queue, entry.cell);
  return (next.stale_reads & cell) != 0 &&
         std::ranges::find(oldest, end, entry.stale_bits, &Invalidation::stale_bits) == end;
}

void Machine::jump(State& state, int thread, const Instruction& instruction) const {
  Core& core = state.cores[thread];
  if (is_bounded(thread, core.pc) && ++core.backward_jumps > options_.loop_bound) {
    state.past_loop_bound = true;
  }
  core.pc = instruction.target;
}

void Machine::load(State& state, int thread, int choice, Effect& effect) const {
  Core& core = state.cores[thread];
  const Place& place = effect.place;
  const Forwarded forwarded = forward_from(core.buffer, place);
  uint64_t bits = state.words[place.cell];
  if (forwarded.mask != 0) effect.source = Effect::Source::OwnBuffer;
  if (forwarded.mask != place.mask() && !core.queue.empty()) {
    // Having seen a value, a core never sees an older one.
    const auto [oldest, end] = queued_for(core.queue, place.cell);
    const auto first_kept = choice == 0 ? end : oldest + (choice - 1);
    if (choice > 0) {
      bits = first_kept->stale_bits;
      effect.source = Effect::Source::StaleCopy;
    }
    core.queue.erase(oldest, first_kept);
  }
  effect.loaded = place.extract((bits & ~forwarded.mask) | forwarded.bits);
}

void Machine::write_memory(State& state, int thread, const Place& place, uint64_t value) const {
  const uint64_t before = state.words[place.cell];
  state.words[place.cell] = place.insert(before, value);
  if (options_.model != Model::Weak) return;
  for (int other = 0; other < thread_count(); ++other) {
    auto& queue = state.cores[other].queue;
    const auto [oldest, end] = queued_for(queue, place.cell);
    const bool can_matter =
        before != state.words[place.cell] && may_read_stale(state, other, {place.cell, before});
    if (other == thread) {
      queue.erase(oldest, end);
    } else if (can_matter || !options_.reduce) {
      queue.insert(end, {place.cell, before});
    }
  }
}

bool Machine::has_finished(const State& state) const {
  for (int thread = 0; thread < thread_count(); ++thread) {
    const Core& core = state.cores[thread];
    if (core.pc < std::ssize(program_.threads[thread].code) || !core.buffer.empty()) return false;
  }
  return true;
}

Outcome Machine::final_values(const State& state) const {
  Outcome values;
  values.reserve(observed_places_.size());
  for (const Observable& observable : program_.question.observables) {
    const Place& place = observed_places_[values.size()];
    values.push_back(observable.type.read(
        observable.thread < 0 ? place.extract(state.words[place.cell])
                              : registers(state, observable.thread)[observable.reg]));
  }
  return values;
}

CellSet Machine::live_cells(const State& state) const {
  CellSet live = observed_cells_;
  for (int thread = 0; thread < thread_count(); ++thread) live |= ahead(state, thread).reads;
  return live;
}

}  // namespace contend::sim::litmus
