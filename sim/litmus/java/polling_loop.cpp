#include "sim/litmus/java/polling_loop.hpp"

#include <algorithm>

#include "sim/litmus/java/compiler.hpp"

namespace contend::sim::litmus {
namespace {

constexpr size_t kMaxTurnsAlone = 2 * size_t{kMaxLoopBound};

// "ready", or "Box.value" for a cell of Box#1.
std::string field_name_at(const Program& program, int cell) {
  const Variable& variable = program.variable_at(cell);
  if (variable.fields.empty()) return variable.name;
  return variable.name.substr(0, variable.name.find('#')) + "." +
         variable.fields[cell - variable.first_cell];
}

// Barriers leave no instruction on sc, so this looks at the actions, back to the loop's label.
bool lets_reads_out(const JavaTest& test, int thread, const Action& jump) {
  for (size_t index = &jump - test.threads[thread].data();; --index) {
    const Action& action = test.threads[thread][index];
    if (action.kind == Action::Kind::Label && action.label == jump.code[0].target) return true;
    if (holds_back_plain_reads(test, action)) return false;
  }
}

bool waits_for_another_thread(const JavaTest& test, const PollingLoop& loop) {
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    for (const Action& action : test.threads[thread]) {
      if (thread != loop.thread() && action.kind == Action::Kind::Write &&
          loop.deciding_read(action.field) != nullptr) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

PollingLoop::PollingLoop(const JavaTest& test, const Machine& machine,
                         std::vector<const Action*> origins, int thread, int jump)
    : machine_(machine),
      code_(machine.program().threads[thread].code),
      origins_(std::move(origins)),
      thread_(thread),
      top_(code_[jump].target),
      jump_(jump) {
  find_deciding_instructions();
  for (int cell = 0; cell < std::ssize(machine.program().initial_memory); ++cell) {
    const std::string name = field_name_at(machine.program(), cell);
    if (std::ranges::any_of(fields_, [&](int field) { return test.fields[field].name == name; })) {
      cells_.push_back(cell);
    }
  }
}

// A backward slice from the jumps that repeat this loop, or one inside it.
void PollingLoop::find_deciding_instructions() {
  for (bool grew = true; grew;) {
    grew = false;
    for (int index = top_; index <= jump_; ++index) {
      if (instructions_.contains(index) || !decides(index)) continue;
      grew = true;
      instructions_.insert(index);
      const Action& action = *origins_[index];
      if (action.kind == Action::Kind::Read) fields_.insert(action.field);
      for (const Instruction& part : action.code) {
        registers_.insert({part.destination.reg, part.source.reg});
      }
      registers_.erase(kNoRegister);
    }
  }
}

bool PollingLoop::decides(int index) const {
  const Instruction& instruction = code_[index];
  if (instruction.opcode == Opcode::Jump) {
    const auto next = instructions_.upper_bound(index);
    return instruction.target <= index ||
           (next != instructions_.end() && *next < instruction.target);
  }
  if (instruction.writes_memory()) return fields_.contains(origins_[index]->field);
  // The accumulator is scratch space within one action.
  const int written = instruction.opcode == Opcode::Cmp ? kNoRegister : instruction.destination.reg;
  return written != kAccumulator && registers_.contains(written);
}

const Action* PollingLoop::deciding_read(int field) const {
  for (const int index : instructions_) {
    const Action* action = origins_[index];
    if (action->kind == Action::Kind::Read && action->field == field) return action;
  }
  return nullptr;
}

std::vector<uint64_t> PollingLoop::deciding_values(const State& state) const {
  std::vector<uint64_t> values = {uint64_t(state.cores[thread_].pc)};
  for (const int reg : registers_) {
    if (reg != kAccumulator) values.push_back(machine_.registers(state, thread_)[reg]);
  }
  for (const int cell : cells_) values.push_back(state.words[cell]);
  return values;
}

PollingLoop::Result PollingLoop::run_alone(State state) {
  // Each turn is first noted as endless, which is the right answer if this run comes back to it.
  std::vector<Result*> turns;
  Result result = Result::Ends;
  for (const int& pc = state.cores[thread_].pc; pc <= jump_;
       machine_.apply(state, {Move::Kind::Execute, thread_})) {
    if (code_[pc].opcode != Opcode::Jump || code_[pc].target > pc) continue;
    const auto [turn, is_new] = results_.try_emplace(deciding_values(state), Result::NeverEnds);
    if (is_new) turns.push_back(&turn->second);
    if (is_new && results_.size() <= kMaxTurnsAlone) continue;
    result = is_new ? Result::Unknown : turn->second;
    break;
  }
  for (Result* turn : turns) *turn = result;
  return result;
}

std::vector<PollingLoop> polling_loops(const JavaTest& test, const Machine& machine) {
  const Origins origins = origins_on_sc(test);
  std::vector<PollingLoop> loops;
  for (int thread = 0; thread < machine.thread_count(); ++thread) {
    const std::vector<Instruction>& code = machine.program().threads[thread].code;
    for (int index = 0; index < std::ssize(code); ++index) {
      if (code[index].opcode != Opcode::Jump || code[index].target > index ||
          !lets_reads_out(test, thread, *origins[thread][index])) {
        continue;
      }
      PollingLoop loop(test, machine, origins[thread], thread, index);
      if (waits_for_another_thread(test, loop)) loops.push_back(std::move(loop));
    }
  }
  return loops;
}

}  // namespace contend::sim::litmus
