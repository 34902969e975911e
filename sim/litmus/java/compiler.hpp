// The orders into which a compiler may legally put one thread's accesses. It moves them within
// straight-line code only, and neither merges nor removes any.
#pragma once

#include "sim/litmus/java/lowering.hpp"

namespace contend::sim::litmus {

// The compiler moves one action ahead of the one before it.
struct Swap {
  int moved = 0;
  int passed = 0;
};

struct Reordering {
  ActionOrder order;
  std::vector<Swap> swaps;  // the fewest that lead to it
};

// Whether a later plain read must stay behind this action.
bool holds_back_plain_reads(const JavaTest& test, const Action& action);

// The written order comes first. Throws if there are too many.
std::vector<Reordering> legal_reorderings(const JavaTest& test, int thread);

}  // namespace contend::sim::litmus
