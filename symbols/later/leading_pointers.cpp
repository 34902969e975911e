#include "symbols/later/leading_pointers.hpp"

#include <map>

#include "symbols/data/frame_variables.hpp"
#include "symbols/isa/isa.hpp"

namespace contend::symbols {
namespace {

using Words = std::map<uint64_t, uint64_t>;

class PointerFilter {
 public:
  explicit PointerFilter(uint64_t address) : address_(address) {}

  bool leads_there(uint64_t value) const {
    // A program at a fixed address has its data where ordinary numbers are, too.
    constexpr uint64_t kFarthestAmongNumbers = 1 << 16;
    const uint64_t reach = address_ > UINT32_MAX ? kFarthestField : kFarthestAmongNumbers;
    if (address_ - value + reach <= 2 * reach) return true;
    const auto next = holders_.lower_bound(value);
    return next != holders_.end() && *next - value < kMostBytesSearched;
  }

  // Adds one step to the chains of pointers.
  void extend(std::initializer_list<const Words*> memory) {
    std::set<uint64_t> found;
    for (const Words* words : memory) {
      for (const auto& [place, value] : *words) {
        if (leads_there(value)) found.insert(place);
      }
    }
    holders_ = std::move(found);
  }

  bool holds_one(uint64_t place) const { return holders_.contains(place); }

 private:
  uint64_t address_;
  std::set<uint64_t> holders_;
};

Words words_of_stack(const ThreadState& state) {
  Words words;
  for (uint64_t place = state.registers.sp(); const auto word = isa::read_stack(state, place);
       place += sizeof(uint64_t)) {
    if (*word != 0) words.emplace_hint(words.end(), place, *word);
  }
  return words;
}

}  // namespace

KeptPointers leading_pointers(std::span<const MachineFrame> frames, const ThreadState& state,
                              uint64_t address, const std::set<ValuePlace>& terms) {
  const Words stack = words_of_stack(state);
  const Words objects = state.other_words != nullptr ? *state.other_words : Words();
  PointerFilter filter(address);
  for (int step = 0; step < kLongestChain; ++step) filter.extend({&stack, &objects});

  KeptPointers kept;
  Words on_stack;
  for (const auto& [place, value] : stack) {
    if (filter.holds_one(place)) on_stack[place] = value;
  }
  for (const ValuePlace& term : terms) {
    const auto word = term.register_number < 0 ? isa::read_stack(state, term.slot) : std::nullopt;
    if (word) on_stack[term.slot] = *word;
  }
  for (const auto& [place, value] : on_stack) kept.on_stack.push_back({place, value});
  for (const auto& [place, value] : objects) {
    if (filter.holds_one(place)) kept.in_objects.push_back({place, value});
  }

  for (size_t index = 0; index < frames.size(); ++index) {
    const MachineFrame& frame = frames[index];
    const AddressRange own_stack{frame.registers.sp(), frame.frame_address.value_or(0)};
    KeptFrame& out = kept.frames.emplace_back();
    out = {.frame_address = own_stack.end, .in_call = frame.in_call};
    for (int number = 0; number < Registers::kCount; ++number) {
      const uint64_t value = frame.registers.values[number];
      const bool wanted = number == Registers::kInstructionPointer ||
                          number == Registers::kStackPointer || own_stack.contains(value) ||
                          filter.leads_there(value) || terms.contains({index, number});
      if (wanted && frame.registers.has(number)) out.registers.push_back({uint64_t(number), value});
    }
  }
  return kept;
}

}  // namespace contend::symbols
