// From Java's actions to instructions: the barriers that volatile needs, and what each becomes.
#pragma once

#include <span>

#include "sim/litmus/java/source.hpp"
#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

using ActionOrder = std::vector<int>;  // indices into one thread's actions

struct Barriers {
  std::vector<Barrier> before;
  std::vector<Barrier> after;
};

Barriers barriers_around(const JavaTest& test, const Action& action);
// Nop where the model keeps that order anyway.
Opcode fence_for(Barrier barrier, Model model);

ActionOrder written_order(const std::vector<Action>& actions);
std::vector<Instruction> lower_thread(const JavaTest& test, int thread, const ActionOrder& order,
                                      Model model);
// Every thread in the order in which it was written.
Program lower(const JavaTest& test, Model model);

// The action behind each instruction of lower(test, Model::Sc), by thread.
using Origins = std::vector<std::vector<const Action*>>;
Origins origins_on_sc(const JavaTest& test);

// One line of a thread's listing.
struct LoweredLine {
  std::string java;
  bool inserted = false;  // a barrier that volatile brings
  std::string x86;        // empty for no instruction
  std::string weak;
};

std::vector<LoweredLine> lowered_listing(const JavaTest& test, int thread);

}  // namespace contend::sim::litmus
