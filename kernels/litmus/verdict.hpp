// Sets what this CPU showed beside what a model allows.
#pragma once

#include "kernels/litmus/runner.hpp"

namespace contend::kernels::litmus {

struct NativeRow {
  sim::litmus::Outcome outcome;
  std::optional<bool> is_allowed;  // nothing if a search that was cut short did not find it
  bool is_asked = false;
  uint64_t count = 0;  // 0 is "not seen", which says nothing about what is possible
};

struct NativeVerdict {
  NativeRun run;
  std::vector<NativeRow> rows;  // every outcome that is allowed or was seen
  uint64_t asked_count = 0;
  uint64_t forbidden_count = 0;
  uint64_t unknown_count = 0;
  std::optional<bool> asked_is_allowed;
};

// `is_complete` says that the model allows nothing but `allowed`.
NativeVerdict judge(NativeRun run, const sim::litmus::Question& question,
                    const std::vector<sim::litmus::Outcome>& allowed, bool is_complete);

}  // namespace contend::kernels::litmus
