// The fewest fences that forbid the asked outcome.
#pragma once

#include <optional>
#include <vector>

#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

struct FenceSite {
  int thread = 0;
  int before = 0;  // an index into the thread's code
  Opcode fence = Opcode::Mfence;
};

const char* fence_name(Opcode fence);

// `sites` are in program order. A jump to a fenced instruction passes through its fence.
Program with_fences(const Program& program, const std::vector<FenceSite>& sites);

// Each fence is of the weakest kind that will do. An empty list if the outcome is forbidden
// already, and nothing if no fences can forbid it.
std::optional<std::vector<FenceSite>> fewest_fences(const Program& program, const Options& options);

}  // namespace contend::sim::litmus
