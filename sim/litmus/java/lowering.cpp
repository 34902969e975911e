#include "sim/litmus/java/lowering.hpp"

#include <map>
#include <numeric>

#include "sim/litmus/fix.hpp"

namespace contend::sim::litmus {
namespace {

LoweredLine barrier_line(Barrier barrier, bool inserted) {
  const Opcode on_weak = fence_for(barrier, Model::Weak);
  // HotSpot prefers a locked add on the thread's own stack to MFENCE; they order alike.
  const bool costs = fence_for(barrier, Model::Tso) != Opcode::Nop;
  return {kBarrierNames.at(size_t(barrier)), inserted, costs ? "lock addl $0,-64(%rsp)" : "",
          on_weak == Opcode::Nop ? "" : fence_name(on_weak)};
}

LoweredLine action_line(const Action& action) {
  switch (action.kind) {
    case Action::Kind::Read: return {action.text, false, "mov (a load)", "load"};
    case Action::Kind::Write: return {action.text, false, "mov (a store)", "store"};
    case Action::Kind::Lock:
    case Action::Kind::Unlock: return {action.text, false, "lock cmpxchg", "atomic, full fence"};
    case Action::Kind::Signal:
    case Action::Kind::Wait: return {action.text, false, "locked operations", "atomic, full fence"};
    case Action::Kind::Barrier: return barrier_line(action.barrier, false);
    case Action::Kind::Jump: return {action.text, false, "a branch", "branch"};
    default: return {action.text, false, "registers only", "registers only"};
  }
}

}  // namespace

Barriers barriers_around(const JavaTest& test, const Action& action) {
  using enum Barrier;
  if (action.kind == Action::Kind::Barrier) return {{action.barrier}, {}};
  if (!action.is_access() || test.is_plain(action)) return {};
  if (action.kind == Action::Kind::Read) return {{}, {LoadLoad, LoadStore}};
  return {{LoadStore, StoreStore}, {StoreLoad}};
}

Opcode fence_for(Barrier barrier, Model model) {
  switch (barrier) {
    case Barrier::StoreLoad: return model == Model::Sc ? Opcode::Nop : Opcode::Mfence;
    case Barrier::StoreStore: return model == Model::Weak ? Opcode::Sfence : Opcode::Nop;
    case Barrier::LoadLoad: return model == Model::Weak ? Opcode::Lfence : Opcode::Nop;
    case Barrier::LoadStore: break;  // no model here lets a store pass an earlier load
  }
  return Opcode::Nop;
}

ActionOrder written_order(const std::vector<Action>& actions) {
  ActionOrder order(actions.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<Instruction> lower_thread(const JavaTest& test, int thread, const ActionOrder& order,
                                      Model model) {
  std::vector<Instruction> code;
  std::map<int, int> label_positions;
  const auto append_fences = [&](const std::vector<Barrier>& barriers) {
    for (const Barrier barrier : barriers) {
      const Opcode fence = fence_for(barrier, model);
      if (fence != Opcode::Nop)
        code.push_back({.opcode = fence, .text = kBarrierNames[size_t(barrier)]});
    }
  };
  for (const int index : order) {
    const Action& action = test.threads[thread][index];
    if (action.kind == Action::Kind::Label) label_positions[action.label] = int(code.size());
    const Barriers barriers = barriers_around(test, action);
    append_fences(barriers.before);
    code.insert(code.end(), action.code.begin(), action.code.end());
    append_fences(barriers.after);
  }
  for (Instruction& instruction : code) {
    if (instruction.opcode == Opcode::Jump)
      instruction.target = label_positions[instruction.target];
  }
  return code;
}

Program lower(const JavaTest& test, Model model) {
  Program program = test.frame;
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    program.threads[thread].code =
        lower_thread(test, thread, written_order(test.threads[thread]), model);
  }
  return program;
}

Origins origins_on_sc(const JavaTest& test) {
  Origins origins;
  for (const std::vector<Action>& actions : test.threads) {
    auto& own = origins.emplace_back();
    for (const Action& action : actions) own.insert(own.end(), action.code.size(), &action);
  }
  return origins;
}

std::vector<LoweredLine> lowered_listing(const JavaTest& test, int thread) {
  std::vector<LoweredLine> lines;
  for (const Action& action : test.threads[thread]) {
    if (action.kind == Action::Kind::Label) continue;
    const Barriers barriers = action.is_access() ? barriers_around(test, action) : Barriers{};
    for (const Barrier barrier : barriers.before) lines.push_back(barrier_line(barrier, true));
    lines.push_back(action_line(action));
    for (const Barrier barrier : barriers.after) lines.push_back(barrier_line(barrier, true));
  }
  return lines;
}

}  // namespace contend::sim::litmus
