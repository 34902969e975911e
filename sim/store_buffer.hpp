// The rules of a store buffer, shared by the timed simulator and the litmus explorer. Each keeps
// its own entries; a buffer here is anything with size() and [], oldest first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace contend::sim {

enum class Fence : uint8_t { Sfence, Lfence, Mfence, LockAdd };

// x86 drains in program order. The teaching machine keeps the order of each location only.
enum class DrainOrder : uint8_t { Fifo, PerLocation };

// Whether the core stands still until its buffer is empty, as it does for any locked instruction.
// SFENCE only orders stores against stores, and LFENCE does not look at the buffer.
constexpr bool waits_for_drain(Fence fence) {
  return fence == Fence::Mfence || fence == Fence::LockAdd;
}

// Store forwarding: a load takes the youngest buffered store to its location, if there is one.
template <typename Buffer, typename Predicate>
constexpr std::optional<size_t> forwarding_entry(const Buffer& buffer, Predicate same_location) {
  for (size_t index = buffer.size(); index-- > 0;) {
    if (same_location(buffer[index])) return index;
  }
  return std::nullopt;
}

// Whether an entry may reach the cache next. `must_follow(older, entry)` is true for two stores to
// one location, and for two with a store fence between them.
template <typename Buffer, typename Predicate>
constexpr bool may_drain(const Buffer& buffer, size_t index, DrainOrder order,
                         Predicate must_follow) {
  for (size_t older = 0; older < index; ++older) {
    if (order == DrainOrder::Fifo || must_follow(buffer[older], buffer[index])) return false;
  }
  return true;
}

}  // namespace contend::sim
