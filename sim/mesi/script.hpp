// A script for `sim mesi`: variables at chosen offsets, and what each core does to them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cache_line.hpp"
#include "sim/protocol.hpp"

namespace contend::sim::mesi {

constexpr int kMaxCores = 8;
constexpr int kMaxVariables = 32;
constexpr int kMaxSteps = 1000;

struct Variable {
  std::string name;
  int offset = 0;
  int size = 8;
  int64_t initial = 0;

  int first_line() const { return offset / kLineBytes; }
  int last_line() const { return (offset + size - 1) / kLineBytes; }
};

enum class StepKind : uint8_t {
  Read,
  Write,   // a store that goes through the buffer and on into the cache
  Buffer,  // a store that stays in the buffer
  Drain,
  Add,
  Swap,
  Cas,
  Mfence,
  Sfence,
  Lfence,
  Evict,
  Delay,  // from now on the core queues invalidations
  Apply,
};

struct Step {
  std::string text;  // without the core
  int core = 0;
  StepKind kind = StepKind::Read;
  std::optional<int> variable;
  std::optional<int64_t> value;  // without one, a store writes one more than the latest
  int64_t expected = 0;          // by Cas
};

struct Script {
  std::string name;
  Protocol protocol = Protocol::Mesi;
  int cores = 2;
  std::vector<Variable> variables;
  std::vector<Step> steps;
};

std::optional<Protocol> find_protocol(std::string_view lower_case_name);
const char* name_of(Protocol protocol);

// Throws an Error that names the script, line and column.
Script parse_script(std::string_view text, const std::string& name);

}  // namespace contend::sim::mesi
