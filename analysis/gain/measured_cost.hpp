// What sharing costs a program, from its runs on several CPUs and on one. docs/cost.md explains.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/gain/cost_samples.hpp"
#include "model/cost_rounds.hpp"
#include "model/metric.hpp"

namespace contend {

struct CostPart {
  std::string kind;  // a verdict, or "sleeping"
  std::string name;
  std::optional<Frame> place;
  double share = 0;  // of the extra CPU time
};

struct MeasuredCost {
  Metric cost;  // CPU time for the same work, spread over confined
  std::vector<CostPart> parts;
  std::optional<double> unexplained;  // empty when there is no extra time, or it was not divided
  std::vector<std::string> notes;
  std::vector<CostRound> rounds;
};

double cost_of(const CostRound& round);
// The median of the rounds, whether they were fair or not. From five rounds on it has an interval,
// which holds the median of all such rounds at least 9 times in 10. `rounds` must not be empty.
Metric median_cost(const std::vector<CostRound>& rounds);

// More rounds would change little: the interval is tight, or the comparison plainly unfair.
bool is_settled(const std::vector<CostRound>& rounds, const CostSamples& samples);
MeasuredCost judge_cost(std::vector<CostRound> rounds, const CostSamples& samples);

}  // namespace contend
