// The conflicting accesses that happens-before leaves unordered.
#pragma once

#include "sim/litmus/java/source.hpp"
#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

struct RacingAccess {
  std::string thread;
  std::string text;
  int line = 0;
  bool writes = false;
};

struct Race {
  std::string field;
  RacingAccess first;
  RacingAccess second;
};

// As JLS 17.4.5 has it, over every sequentially consistent execution.
std::vector<Race> find_races(const JavaTest& test, Options options);

}  // namespace contend::sim::litmus
