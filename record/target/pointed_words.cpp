#include "record/target/pointed_words.hpp"

#include <cstring>

#include "symbols/isa/isa.hpp"

namespace contend {

std::map<uint64_t, uint64_t> pointed_words(int pid, const ThreadState& state,
                                           const MemoryReader& read_memory) {
  constexpr size_t kMostReads = 48;
  constexpr size_t kStackWords = 16;
  constexpr uint64_t kWord = sizeof(uint64_t);
  constexpr uint64_t kLowest = 1 << 16;
  constexpr uint64_t kHighest = uint64_t{1} << 47;

  const uint64_t sp = state.registers.sp();
  std::vector<uint64_t> pointers;
  const auto follow = [&](uint64_t value) {
    // The stack has moved on since the sample.
    const bool on_stack = value + kLowest - sp < kLowest + state.stack.size();
    if (value >= kLowest && value < kHighest && value % kWord == 0 && !on_stack &&
        pointers.size() < kMostReads && std::ranges::count(pointers, value) == 0)
      pointers.push_back(value);
  };
  for (int number = 0; number < isa::kGeneralRegisters; ++number)
    follow(state.registers.values[number]);
  for (size_t word = 0; word < kStackWords; ++word)
    follow(isa::read_stack(state, sp + word * kWord).value_or(0));

  std::map<uint64_t, uint64_t> words;
  for (size_t next = 0; next < pointers.size();) {
    const uint64_t start = pointers[next++];
    std::array<uint8_t, 8 * kWord> bytes{};
    const size_t size = read_memory(pid, start, bytes);
    for (size_t offset = 0; offset + kWord <= size; offset += kWord) {
      uint64_t& word = words[start + offset];
      std::memcpy(&word, bytes.data() + offset, kWord);
      follow(word);
    }
  }
  return words;
}

}  // namespace contend
