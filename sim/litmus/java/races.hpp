// The conflicting accesses that happens-before leaves unordered.
#pragma once

#include "sim/litmus/java/source.hpp"
#include "sim/litmus/loop_bound.hpp"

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

struct Races : Coverage {
  std::vector<Race> pairs;

  size_t findings() const { return pairs.size(); }
  bool proves_none() const { return pairs.empty() && !reached_loop_bound; }
};

RacingAccess describe_access(const JavaTest& test, int thread, const Action& action);

// As JLS 17.4.5 has it, over every sequentially consistent execution.
Races find_races(const JavaTest& test, Options options);

}  // namespace contend::sim::litmus
