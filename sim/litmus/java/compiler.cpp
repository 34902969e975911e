#include "sim/litmus/java/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace contend::sim::litmus {
namespace {

constexpr size_t kMaxReorderings = 50'000;

struct LocalUse {
  uint64_t read = 0;
  uint64_t written = 0;

  void add(const Action& action) {
    const auto bit = [](int reg) { return reg == kNoRegister ? 0 : uint64_t{1} << reg; };
    for (const Instruction& instruction : action.code) {
      const Operand& destination = instruction.destination;
      const bool writes = destination.is_register() && instruction.opcode != Opcode::Cmp;
      (writes ? written : read) |= bit(destination.reg);
      read |= bit(instruction.source.reg);
    }
  }

  bool conflicts_with(const Action& action) const {
    LocalUse other;
    other.add(action);
    return ((written & (other.read | other.written)) | (read & other.written)) != 0;
  }
};

// The reordering rules of the JSR-133 cookbook. A plain access may move into a critical section
// but not out of it, and likewise past a volatile access on one side only.
bool may_pass(const JavaTest& test, const Action& moved, const Action& passed) {
  using enum Action::Kind;
  if (passed.kind == Jump || passed.kind == Label) return false;
  if (test.is_plain(moved) && test.is_plain(passed)) {
    return moved.field != passed.field || (moved.kind == Read && passed.kind == Read);
  }
  if (test.is_plain(moved)) {
    if (moved.kind == Read) return !holds_back_plain_reads(test, passed);
    if (passed.kind != Barrier) return passed.kind == Write || passed.kind == Unlock;
    return holds_back_plain_reads(test, passed);  // a barrier holds back loads or stores, not both
  }
  if (!test.is_plain(passed)) return false;
  if (moved.kind != Barrier) return moved.kind == Read || moved.kind == Lock;
  const bool follows_loads =
      moved.barrier == litmus::Barrier::LoadLoad || moved.barrier == litmus::Barrier::LoadStore;
  return follows_loads != (passed.kind == Read);
}

// Swaps the actions at `first` and `second`. Only computations lie between them, and those that
// depend on the first go along with it.
std::optional<ActionOrder> swapped(const std::vector<Action>& actions, const ActionOrder& order,
                                   size_t first, size_t second) {
  ActionOrder result(order.begin(), order.begin() + first);
  ActionOrder delayed = {order[first]};
  LocalUse use;
  use.add(actions[order[first]]);
  for (size_t index = first + 1; index <= second; ++index) {
    const Action& action = actions[order[index]];
    const bool depends = use.conflicts_with(action);
    if (depends && index == second) return std::nullopt;
    if (depends) use.add(action);
    (depends ? delayed : result).push_back(order[index]);
  }
  result.insert(result.end(), delayed.begin(), delayed.end());
  result.insert(result.end(), order.begin() + second + 1, order.end());
  return result;
}

}  // namespace

bool holds_back_plain_reads(const JavaTest& test, const Action& action) {
  switch (action.kind) {
    case Action::Kind::Read: return !test.is_plain(action);
    case Action::Kind::Lock:
    case Action::Kind::Signal:
    case Action::Kind::Wait: return true;
    case Action::Kind::Barrier:
      return action.barrier == Barrier::LoadLoad || action.barrier == Barrier::StoreLoad;
    default: return false;
  }
}

std::vector<Reordering> legal_reorderings(const JavaTest& test, int thread) {
  const std::vector<Action>& actions = test.threads[thread];
  const auto computes = [&](int index) { return actions[index].kind == Action::Kind::Compute; };
  std::set<ActionOrder> seen;
  const auto is_new = [&](ActionOrder order) {
    std::erase_if(order, computes);
    return seen.insert(std::move(order)).second;
  };
  std::vector<Reordering> found = {{written_order(actions)}};
  is_new(found[0].order);
  for (size_t next = 0; next < found.size(); ++next) {
    if (found.size() > kMaxReorderings) {
      throw Error(test.frame.file,
                  fmt::format("the compiler has over {} ways to order thread {}", kMaxReorderings,
                              test.frame.threads[thread].name),
                  "Use fewer plain accesses in a row, or give --no-compiler.");
    }
    const Reordering current = found[next];
    std::optional<size_t> previous;
    for (size_t index = 0; index < current.order.size(); ++index) {
      if (computes(current.order[index])) continue;
      const auto first = std::exchange(previous, index);
      if (!first) continue;
      const Swap swap{current.order[index], current.order[*first]};
      if (!may_pass(test, actions[swap.moved], actions[swap.passed])) continue;
      auto order = swapped(actions, current.order, *first, index);
      if (!order || !is_new(*order)) continue;
      found.push_back({std::move(*order), current.swaps});
      found.back().swaps.push_back(swap);
    }
  }
  return found;
}

}  // namespace contend::sim::litmus
