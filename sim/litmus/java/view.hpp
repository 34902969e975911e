// Explores a Java test through the compiler and on each model, and explains and fixes it.
#pragma once

#include "sim/litmus/explain.hpp"
#include "sim/litmus/explore.hpp"
#include "sim/litmus/java/lowering.hpp"
#include "sim/litmus/java/races.hpp"

namespace contend::sim::litmus {

enum class Cause : uint8_t { Never, Hardware, Compiler };  // Compiler: only if it reorders
constexpr const char* name_of(Cause cause) {
  return std::array{"never", "hardware", "compiler"}[size_t(cause)];
}

struct JavaOutcome {
  Outcome outcome;
  std::array<Cause, kModels.size()> causes{};
};

struct JavaView {
  std::vector<std::vector<LoweredLine>> listings;  // by thread
  std::vector<Race> races;
  std::vector<JavaOutcome> outcomes;
  std::array<Cause, kModels.size()> asked{};  // the least that the asked outcome needs
  Exploration exploration;                    // on the model of the options
};

JavaView view_java(const JavaTest& test, const Options& options);

// Uses as few steps of the compiler as it can.
std::optional<Explanation> explain(const JavaTest& test, const Options& options);

// The fewest fields to make volatile so that the asked outcome is forbidden; nothing if none do.
std::optional<std::vector<std::string>> fewest_volatiles(const JavaTest& test,
                                                         const Options& options);

}  // namespace contend::sim::litmus
