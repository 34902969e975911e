// Sets a recording of a program on several CPUs beside one of the same program on one CPU.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace contend {

struct SampledLine {
  Sharing verdict = Sharing::False;
  std::string subject;
  std::optional<Frame> place;
  // Of each run's CPU time, at the instructions that use the line.
  double spread_share = 0;
  double confined_share = 0;
};

struct CostSamples {
  std::vector<SampledLine> lines;
  // Of the spread run's CPU time: in loops that only wait, and at swaps that found a lock taken.
  double polling_share = 0;
  double retry_share = 0;
  std::string missing;  // why the cost cannot be divided, if it cannot
};

CostSamples compare_samples(const Recording& spread, const Recording& confined);

}  // namespace contend
