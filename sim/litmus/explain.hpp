// A shortest execution that reaches the asked outcome, told step by step.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

struct NamedValue {
  std::string name;
  std::string value;
};

struct CoreView {
  int pc = 0;                         // an index into the listing
  std::vector<NamedValue> registers;  // those that the thread uses
  std::vector<NamedValue> buffer;     // oldest first
  std::vector<NamedValue> queue;      // each with the stale value that can still be read
};

struct MachineView {
  std::vector<NamedValue> memory;
  std::vector<CoreView> cores;
};

struct Step {
  enum class Kind { Compiler, Instruction, Drain };

  Kind kind = Kind::Instruction;
  int thread = 0;
  std::string action;  // the instruction, or what the buffer or the compiler did
  std::string reason;
  MachineView after;
};

struct Listing {
  std::string thread;
  std::vector<std::string> instructions;  // after any step of the compiler
  std::vector<std::string> as_written;
};

struct Explanation {
  std::vector<Listing> code;
  MachineView start;
  std::vector<Step> steps;
  std::string outcome;
};

Listing listing_of(const Thread& thread);

// Tells the moves, which start from Machine::initial_state(). Leaves the outcome empty.
Explanation explain_moves(const Machine& machine, const std::vector<Move>& moves);
// Empty if no execution within the loop bound reaches the outcome.
std::optional<Explanation> explain(const Program& program, const Options& options);

}  // namespace contend::sim::litmus
