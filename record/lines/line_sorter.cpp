#include "record/lines/line_sorter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace contend {
namespace {

// Numbers lines from 0 in order of appearance.
class LineNumbers {
 public:
  explicit LineNumbers(size_t most) : slots_(std::bit_ceil(2 * most + 1), kFree) {}

  uint32_t number_of(MemoryLocation line) {
    size_t slot = (line.offset + line.space) * 0x9e3779b97f4a7c15 >> 32;
    for (;; ++slot) {
      uint32_t& number = slots_[slot & (slots_.size() - 1)];
      if (number == kFree) {
        number = uint32_t(lines_.size());
        lines_.push_back(line);
      }
      if (lines_[number] == line) return number;
    }
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  std::vector<uint32_t> slots_;
  std::vector<MemoryLocation> lines_;
};

bool comes_before(const ObservedAccess& one, const ObservedAccess& other) {
  return one.time_ns != other.time_ns ? one.time_ns < other.time_ns : one.tid < other.tid;
}

}  // namespace

std::vector<std::span<const ObservedAccess>> LineSorter::sort(
    std::span<const ObservedAccess> accesses, uint32_t line_size) {
  LineNumbers lines(accesses.size());
  std::vector<uint32_t> numbers(accesses.size());
  std::vector<uint32_t> counts;
  for (size_t i = 0; i < accesses.size(); ++i) {
    const MemoryLocation location = accesses[i].location;
    numbers[i] = lines.number_of({location.space, location.offset & ~uint64_t{line_size - 1}});
    if (numbers[i] == counts.size()) counts.push_back(0);
    ++counts[numbers[i]];
  }
  sorted_.resize(std::max(sorted_.size(), accesses.size()));
  std::vector<std::span<const ObservedAccess>> groups;
  std::vector<ObservedAccess*> ends;
  ObservedAccess* start = sorted_.data();
  for (const uint32_t count : counts) {
    groups.emplace_back(start, count);
    ends.push_back(std::exchange(start, start + count));
  }
  for (size_t i = 0; i < accesses.size(); ++i) *ends[numbers[i]]++ = accesses[i];
  // Watchpoint hits join an epoch late.
  for (size_t line = 0; line < groups.size(); ++line) {
    const std::span group(ends[line] - counts[line], counts[line]);
    const auto before = [](const auto& one, const auto& other) { return comes_before(one, other); };
    if (!std::ranges::is_sorted(group, before)) std::ranges::stable_sort(group, before);
  }
  return groups;
}

}  // namespace contend
