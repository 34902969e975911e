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

struct Fix {
  // Whether the remedies forbid the asked outcome. Nothing if they do in every execution that was
  // searched, but the search was cut short.
  std::optional<bool> possible = false;
  std::vector<FenceSite> fences;       // for an x86 test
  std::vector<std::string> volatiles;  // for a Java test
};

const char* fence_name(Opcode fence);

// `sites` are in program order. A jump to a fenced instruction passes through its fence.
Program with_fences(const Program& program, const std::vector<FenceSite>& sites);

// Each fence is of the weakest kind that will do. There are none if the outcome is forbidden
// already, or if no fences can forbid it.
Fix fewest_fences(const Program& program, const Options& options);

}  // namespace contend::sim::litmus
