// The ways in which an instruction touches memory or orders it.
#pragma once

#include <cstdint>

namespace contend {

enum class AccessKind : uint8_t {
  Read,
  Write,
  Update,  // a plain read-modify-write, such as add to memory
  Atomic,  // a locked read-modify-write
  Swap,    // a locked exchange or compare-and-swap, as locks are taken with
};

constexpr bool is_known(AccessKind kind) { return kind <= AccessKind::Swap; }
constexpr bool writes(AccessKind kind) { return kind != AccessKind::Read; }
constexpr bool is_atomic(AccessKind kind) { return kind >= AccessKind::Atomic; }

}  // namespace contend
