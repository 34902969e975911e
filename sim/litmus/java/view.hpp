// Explores a Java test through the compiler and on each model, and explains and fixes it.
#pragma once

#include "sim/litmus/explain.hpp"
#include "sim/litmus/explore.hpp"
#include "sim/litmus/fix.hpp"
#include "sim/litmus/java/hoisting.hpp"
#include "sim/litmus/java/lowering.hpp"

namespace contend::sim::litmus {

// Compiler: found only after reordering. Unknown: not found, by a search that was cut short.
enum class Cause : uint8_t { Never, Hardware, Compiler, Unknown };
constexpr const char* name_of(Cause cause) {
  return std::array{"never", "hardware", "compiler", "unknown"}[size_t(cause)];
}

struct JavaOutcome {
  Outcome outcome;
  std::array<Cause, kModels.size()> causes{};
};

struct JavaView {
  std::vector<std::vector<LoweredLine>> listings;  // by thread
  Races races;
  EndlessLoops endless;
  std::vector<JavaOutcome> outcomes;
  std::array<Cause, kModels.size()> asked{};  // the least that the asked outcome needs
  std::array<bool, kModels.size()> is_complete{};
  Exploration exploration;  // on the model of the options
};

JavaView view_java(const JavaTest& test, const Options& options);

// Uses as few steps of the compiler as it can.
std::optional<Explanation> explain(const JavaTest& test, const Options& options);

// The fields that endless loops wait for, and the fewest more that forbid the asked outcome.
Fix fewest_volatiles(JavaTest test, const EndlessLoops& endless, const Options& options);

}  // namespace contend::sim::litmus
