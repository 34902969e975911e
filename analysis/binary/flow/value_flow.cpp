#include "analysis/binary/flow/value_flow.hpp"

#include <algorithm>

#include "analysis/model/process_image.hpp"

namespace contend::binary {
namespace {

constexpr int kSp = Registers::kStackPointer;
constexpr int kOptimisticPasses = 12;
constexpr int kMostPasses = 40;

}  // namespace

Value FlowState::in_slot(const Value& address) const {
  const auto found = slots.find({address.symbol, address.offset});
  return found != slots.end() && address.has_base() && address.stride == 0 ? found->second
                                                                           : Value();
}

ValueFlow::ValueFlow(Module& module, std::vector<Operation> code)
    : code_(std::move(code)), control_(code_), module_(module), origins_(1) {
  for (int number = 0; number < kGeneralRegisters; number++) {
    origins_.push_back({.kind = Origin::Kind::Entry, .register_number = number});
  }
  solve();
}

bool ValueFlow::is_on_stack(const Value& address) const {
  return address.has_base() && (address.symbol == on_entry(kSp).symbol ||
                                origins_[address.symbol].kind == Origin::Kind::AlignedStack);
}

void ValueFlow::solve() {
  const auto& blocks = control_.blocks();
  entries_.resize(blocks.size());
  std::vector<std::optional<FlowState>> exits(blocks.size());
  for (int pass = 0; pass < kMostPasses; pass++) {
    bool changed = false;
    for (const size_t block : control_.order()) {
      FlowState state = merge(block, exits, pass >= kOptimisticPasses);
      if (exits[block] && state == entries_[block]) continue;
      changed = true;
      entries_[block] = state;
      for (size_t i = blocks[block].first; i < blocks[block].end; i++) step(i, state);
      exits[block] = std::move(state);
    }
    if (!changed) return;
  }
  entries_.assign(blocks.size(), {});  // an unsettled answer could be wrong
}

FlowState ValueFlow::merge(size_t block, const std::vector<std::optional<FlowState>>& exits,
                           bool settle) {
  FlowState start;
  for (int number = 0; number < kGeneralRegisters; number++) {
    start.registers[number] = on_entry(number);
  }
  std::vector<const FlowState*> sources;
  if (block == 0) sources.push_back(&start);
  for (const size_t from : control_.blocks()[block].predecessors) {
    if (exits[from]) sources.push_back(&*exits[from]);
  }
  if (sources.size() == 1) return *sources.front();

  FlowState merged;
  for (int number = 0; number < kGeneralRegisters; number++) {
    std::vector<Value> inputs;
    inputs.reserve(sources.size());
    for (const FlowState* source : sources) inputs.push_back(source->registers[number]);
    merged.registers[number] = choose(block, {0, number}, std::move(inputs), settle);
  }
  if (sources.empty()) return merged;
  for (const FlowState* source : sources) merged.exposed |= source->exposed;
  for (const auto& [slot, value] : sources.front()->slots) {
    std::vector<Value> inputs;
    for (const FlowState* source : sources) {
      if (const auto found = source->slots.find(slot); found != source->slots.end()) {
        inputs.push_back(found->second);
      }
    }
    if (inputs.size() == sources.size()) {
      merged.slots[slot] = choose(block, slot, std::move(inputs), settle);
    }
  }
  return merged;
}

// A choice that turns out to have one input is withdrawn. With `settle` it stays, to end the
// search.
Value ValueFlow::choose(size_t block, FlowState::Slot place, std::vector<Value> inputs,
                        bool settle) {
  const auto all_equal = [&] {
    return !inputs.empty() && std::ranges::count(inputs, inputs.front()) == long(inputs.size());
  };
  if (!settle && all_equal()) return inputs.front();
  const size_t position = control_.blocks()[block].first;
  auto found = made_.find({position, true, place});
  if (found != made_.end()) std::erase(inputs, Value::of(found->second));
  if ((!settle || found == made_.end()) && all_equal()) return inputs.front();
  if (found == made_.end()) {
    found = made_.emplace(std::tuple(position, true, place), origins_.size()).first;
    origins_.emplace_back();
  }
  origins_[found->second] = {Origin::Kind::Choice, position, 0, std::move(inputs)};
  return Value::of(found->second);
}

Value ValueFlow::make(size_t position, uint32_t role, Origin origin) {
  const auto [found, is_new] = made_.try_emplace({position, false, {0, role}}, origins_.size());
  if (is_new) origins_.emplace_back();
  origin.position = position;
  origins_[found->second] = std::move(origin);
  return Value::of(found->second);
}

Value ValueFlow::add(size_t position, uint32_t role, const Value& a, const Value& b) {
  if (a.number() || b.number() || (a.symbol == b.symbol && a.symbol != 0)) return a + b;
  return make(position, role, {.kind = Origin::Kind::Sum, .inputs = {a, b}});
}

Value ValueFlow::address_of(size_t position, const FlowState& state) {
  const Operand& memory = code_[position].memory;
  if (memory.kind != Operand::Kind::Memory) return {};
  const Value zero = Value::constant(0);
  const Value base = memory.base >= 0 ? state.registers[memory.base] : zero;
  const Value index = memory.index >= 0 ? state.registers[memory.index] * memory.scale : zero;
  return add(position, kAddress, base, index) + memory.constant;
}

Value ValueFlow::read(size_t position, const Operand& operand, const FlowState& state) {
  if (operand.kind == Operand::Kind::Register) return state.registers[operand.base];
  if (operand.kind == Operand::Kind::Constant) return Value::constant(operand.constant);
  if (operand.kind == Operand::Kind::Other) return make(position, kLoaded, {});
  if (operand.size != 8) return make(position, kLoaded, {.kind = Origin::Kind::Integer});
  const Value address = address_of(position, state);
  if (const Value held = state.in_slot(address); !held.is_unknown()) return held;
  if (const auto target =
          address.number() ? module_.symbols().slot_target(address.offset) : std::nullopt) {
    return Value::constant(*target);
  }
  return make(position, kLoaded, {.kind = Origin::Kind::Load, .inputs = {address}});
}

// What an operation puts in its first operand, or unknown.
Value ValueFlow::result_of(size_t position, const FlowState& state) {
  const Operation& operation = code_[position];
  const auto to = [&] { return read(position, operation.to, state); };
  const auto from = [&] { return read(position, operation.from, state); };
  switch (operation.kind) {
    case Operation::Kind::Move: return from();
    case Operation::Kind::TakeAddress: return address_of(position, state);
    case Operation::Kind::Add: return add(position, kArithmetic, to(), from());
    case Operation::Kind::Subtract: return add(position, kArithmetic, to(), from() * ~uint64_t{0});
    case Operation::Kind::Multiply: return from() * operation.factor;
    case Operation::Kind::Select:
      return make(position, kArithmetic, {.kind = Origin::Kind::Choice, .inputs = {to(), from()}});
    case Operation::Kind::Mask: {
      const uint64_t mask = operation.from.constant;
      if (is_on_stack(to())) return make(position, kArithmetic, {Origin::Kind::AlignedStack});
      if (int64_t(mask) < 0) return {};
      return make(position, kArithmetic, {Origin::Kind::Integer}) * (mask & -mask);
    }
    default: return {};
  }
}

void ValueFlow::store(const Value& address, uint64_t size, const Value& value,
                      FlowState& state) const {
  if (!is_on_stack(address)) return;
  for (uint64_t offset = address.offset - 7; offset != address.offset + size; offset++) {
    state.slots.erase({address.symbol, offset});
  }
  if (size == 8 && !value.is_unknown()) state.slots[{address.symbol, address.offset}] = value;
}

void ValueFlow::call(size_t position, FlowState& state) {
  for (int number = 0; number < kGeneralRegisters; number++) {
    // The callee may change a slot whose address it is given.
    if ((kArgumentRegisters >> number & 1) != 0 && !state.is_exposed(number)) {
      store(state.registers[number], 8, {}, state);
    }
  }
  const auto [known, is_new] = calls_.try_emplace(position);
  if (is_new) known->second = effect_of(module_, code_[position]);
  const CallEffect& effect = known->second;
  state.exposed = (state.exposed | effect.written) & ~(1U << kSp);
  if (effect.returns_first_argument) {
    state.registers[kResultRegister] = state.registers[kFirstArgumentRegister];
  } else if ((effect.written >> kResultRegister & 1) != 0) {
    state.registers[kResultRegister] = make(position, kResultRegister, {Origin::Kind::Result});
  }
  if ((effect.written >> kSecondResultRegister & 1) != 0) {
    state.registers[kSecondResultRegister] = make(position, kSecondResultRegister, {});
  }
  state.exposed &= ~(effect.written & 1U << kResultRegister);
}

void ValueFlow::step(size_t position, FlowState& state) {
  const Operation& operation = code_[position];
  Value& sp = state.registers[kSp];
  Value result = result_of(position, state);
  uint32_t written = operation.written;
  switch (operation.kind) {
    case Operation::Kind::Call: return call(position, state);
    case Operation::Kind::Push:
      store(sp + -8, 8, read(position, operation.to, state), state);
      sp = sp + -8;
      return;
    case Operation::Kind::Leave: sp = state.registers[Registers::kFramePointer]; [[fallthrough]];
    case Operation::Kind::Pop:
      result = state.in_slot(sp);
      sp = sp + 8;
      written &= ~(1U << kSp);
      break;
    default: break;
  }
  // Of a narrow result only the stride survives, which is what an array offset needs.
  const bool is_narrow =
      operation.to.size != 8 ||
      (operation.kind == Operation::Kind::Move && operation.from.kind != Operand::Kind::Constant &&
       operation.from.size != 8);
  if (is_narrow && written != 0 && (!result.number() || operation.to.size < 4)) {
    const uint64_t stride = Value::common_stride(result.without_symbol().stride, result.offset);
    result = make(position, kNarrowed, {Origin::Kind::Integer}) * std::max<uint64_t>(stride, 1);
  }
  if (operation.writes_memory) {
    store(address_of(position, state), operation.memory.size, result, state);
  }
  state.exposed &= ~written;
  for (int number = 0; written >> number != 0; number++) {
    if ((written >> number & 1) == 0) continue;
    const bool is_result = operation.to.kind == Operand::Kind::Register &&
                           operation.to.base == number && !result.is_unknown();
    state.registers[number] = is_result ? result : make(position, number, {});
  }
}

FlowState ValueFlow::before(size_t position) {
  const size_t block = control_.block_of(position);
  FlowState state = entries_[block];
  for (size_t i = control_.blocks()[block].first; i < position; i++) step(i, state);
  return state;
}

std::vector<Value> ValueFlow::alternatives(uint32_t choice) const {
  constexpr size_t kMostSymbols = 64;
  std::map<uint32_t, uint64_t> offsets;
  std::vector<Value> pending{Value::of(choice)};
  std::vector<Value> leaves;
  uint64_t stride = 0;
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (offsets.size() > kMostSymbols) return {Value()};
    if (!value.has_base()) {
      leaves.push_back(value);
      continue;
    }
    if (const auto [seen, is_new] = offsets.try_emplace(value.symbol, value.offset); !is_new) {
      stride = Value::common_stride(stride, value.offset - seen->second);
    } else if (origins_[value.symbol].kind == Origin::Kind::Choice) {
      for (const Value& input : origins_[value.symbol].inputs) {
        pending.push_back(input + value.offset);
      }
    } else {
      leaves.push_back(value);
    }
  }
  for (Value& leaf : leaves) leaf.stride = Value::common_stride(leaf.stride, stride);
  return leaves;
}

Value ValueFlow::as_integer(const Value& value, int depth) const {
  constexpr int kDeepest = 4;
  if (value.symbol == 0 || depth > kDeepest) return value.without_symbol();
  const Origin& source = origins_[value.symbol];
  std::optional<Value> known;
  if (source.kind == Origin::Kind::Sum) {
    known = as_integer(source.inputs[0], depth + 1) + as_integer(source.inputs[1], depth + 1);
  } else if (source.kind == Origin::Kind::Choice) {
    for (const Value& leaf : alternatives(value.symbol)) {
      const Value next = as_integer(leaf, depth + 1);
      if (!known) known = next;
      known->stride = Value::common_stride(Value::common_stride(known->stride, next.stride),
                                           next.offset - known->offset);
      if (known->is_unknown()) break;
    }
  }
  return known.value_or(Value()) * value.scale + Value{0, 0, value.offset, value.stride};
}

}  // namespace contend::binary
