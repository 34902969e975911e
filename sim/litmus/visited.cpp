#include "sim/litmus/visited.hpp"

#include <bit>
#include <cstring>
#include <string_view>

namespace contend::sim::litmus {
namespace {

constexpr size_t kLongestNumber = 10;

uint8_t* put_number(uint8_t* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = uint8_t(value | 0x80);
  *out++ = uint8_t(value);
  return out;
}

uint8_t* put_chosen(uint8_t* out, std::span<const uint64_t> values, uint64_t chosen) {
  if (values.size() < 64) chosen &= (uint64_t{1} << values.size()) - 1;
  for (; chosen != 0; chosen &= chosen - 1) out = put_number(out, values[std::countr_zero(chosen)]);
  return out;
}

}  // namespace

Visited::Visited(const Machine& machine) : machine_(machine), slots_(256) {}

uint8_t* Visited::pack(const State& state, uint8_t* out) const {
  const uint64_t kept_anyway = machine_.options().reduce ? 0 : ~uint64_t{0};
  for (int thread = 0; thread < machine_.thread_count(); ++thread) {
    const Core& core = state.cores[thread];
    const uint64_t live = machine_.ahead(state, thread).live | kept_anyway;
    const bool is_done = core.pc == std::ssize(machine_.program().threads[thread].code);
    const bool has_looped =
        core.backward_jumps > 0 && !is_done && machine_.options().loop_bound != kNoLoopBound;
    out = put_number(out, core.pc * 4 + (has_looped ? 2 : 0) + (core.queue.empty() ? 0 : 1));
    if (has_looped) out = put_number(out, core.backward_jumps);
    if ((live & Lookahead::kFlags) != 0) out = put_number(out, std::bit_cast<uint32_t>(core.flags));
    out = put_chosen(out, machine_.registers(state, thread), live);
    out = put_number(out, core.buffer.size());
    for (const auto& [place, non_temporal, later_fences, value] : core.buffer) {
      // An aligned place is told by 2 * offset + size, which is below 16.
      out = put_number(out, ((later_fences * 2 + int(non_temporal)) * kMaxCells + place.cell) * 16 +
                                2 * place.offset + place.size);
      out = put_number(out, value);
    }
    if (!core.queue.empty()) out = put_number(out, core.queue.size());
    for (const Invalidation& entry : core.queue) {
      out = put_number(put_number(out, entry.cell), entry.stale_bits);
    }
  }
  const auto memory = std::span(state.words).first(machine_.program().initial_memory.size());
  return put_chosen(out, memory, machine_.live_cells(state) | kept_anyway);
}

bool Visited::insert(const State& state, std::span<const uint64_t> extra) {
  size_t numbers = state.words.size() + extra.size() + 1;
  for (const Core& core : state.cores) numbers += 5 + 2 * (core.buffer.size() + core.queue.size());
  if (scratch_.size() < numbers * kLongestNumber) scratch_.resize(numbers * kLongestNumber);
  uint8_t* const key = scratch_.data();
  uint8_t* end = pack(state, key);
  for (const uint64_t word : extra) end = put_number(end, word);
  // A key ends with its length, so that it cannot match the tail of a longer one.
  const auto packed_bytes = uint32_t(end - key);
  std::memcpy(end, &packed_bytes, sizeof(packed_bytes));
  const size_t length = packed_bytes + sizeof(packed_bytes);

  const auto hash =
      uint32_t(std::hash<std::string_view>{}({reinterpret_cast<const char*>(key), length}));
  size_t index = hash & (slots_.size() - 1);
  for (; slots_[index].end != 0; index = (index + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[index];
    if (slot.hash == hash && slot.end >= length &&
        std::memcmp(&keys_[slot.end - length], key, length) == 0) {
      return false;
    }
  }
  check_limits();
  keys_.insert(keys_.end(), key, key + length);
  slots_[index] = {hash, uint32_t(keys_.size())};
  if (++size_ * 2 > slots_.size()) grow();
  return true;
}

void Visited::check_limits() const {
  if (size_ >= machine_.options().state_limit) {
    throw state_limit_error(machine_.program(), machine_.options());
  }
  if (keys_.size() >= machine_.options().byte_limit) {
    throw Error(machine_.program().file,
                "the search stopped at the limit of 1 GiB of states, so there is no answer",
                "Use fewer threads or accesses, or lower --loop-bound.");
  }
}

void Visited::grow() {
  std::vector<Slot> larger(slots_.size() * 2);
  for (const Slot& slot : slots_) {
    if (slot.end == 0) continue;
    size_t index = slot.hash & (larger.size() - 1);
    while (larger[index].end != 0) index = (index + 1) & (larger.size() - 1);
    larger[index] = slot;
  }
  slots_ = std::move(larger);
}

}  // namespace contend::sim::litmus
