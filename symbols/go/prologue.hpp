// The check for room on the stack, with which most of Go's functions start.
#pragma once

#include <optional>

#include "symbols/go/bytes.hpp"
#include "symbols/isa/isa.hpp"

namespace contend::go {

// The branch that goes to grow the stack and start again.
inline std::optional<Instruction> stack_check_of(Bytes code, uint64_t start) {
  constexpr int kLongestCheck = 5;
  constexpr uint64_t kStackLimit = 16;  // g.stackguard0
  bool compared = false;
  for (uint64_t at = start, count = 0; count < kLongestCheck; ++count) {
    const auto next = isa::decode(from(code, at - start), at);
    if (!next) break;
    if (compared && next->flow == Flow::Branch) return next;
    compared |= next->access_address.base == isa::kGoroutineRegister &&
                next->access_address.constant == kStackLimit;
    at = next->end();
  }
  return std::nullopt;
}

}  // namespace contend::go
