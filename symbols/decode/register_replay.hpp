// Carries the registers of one moment backward and forward along a path of instructions.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "symbols/isa/isa.hpp"

namespace contend {

struct PathStep {
  const Instruction* instruction;
  uint32_t unreliable = 0;  // registers whose later values say nothing about this step
};

// The 8 bytes at an address that the thread's state does not hold, if they can be trusted.
using PointerReader = std::function<std::optional<uint64_t>(uint64_t address)>;

// For each step, in program order, the address of its memory operand where that can be worked out.
// `state` is the thread just before step `now`.
std::vector<std::optional<uint64_t>> addresses_along(std::span<const PathStep> path, size_t now,
                                                     const ThreadState& state,
                                                     const PointerReader& read_pointer = {});

// False when the thread cannot have come this way: a branch would have gone the other way, or a
// register would have another value.
bool may_have_run(std::span<const PathStep> path, size_t now, const ThreadState& state);

}  // namespace contend
