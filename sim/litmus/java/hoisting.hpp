// Loops that never end if the compiler hoists a plain read, as in `while (!stop) { }`.
#pragma once

#include "sim/litmus/explain.hpp"
#include "sim/litmus/java/races.hpp"

namespace contend::sim::litmus {

struct EndlessLoop {
  int field = 0;
  std::string field_name;
  RacingAccess read;   // the one that is hoisted
  RacingAccess write;  // it would have ended the loop
  Explanation explanation;
};

struct EndlessLoops : Coverage {
  std::vector<EndlessLoop> loops;

  size_t findings() const { return loops.size(); }
};

EndlessLoops find_endless_loops(const JavaTest& test, Options options);

}  // namespace contend::sim::litmus
