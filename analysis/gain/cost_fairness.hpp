// Whether runs on several CPUs and on one differ in anything but the sharing.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/gain/cost_samples.hpp"
#include "model/cost_rounds.hpp"

namespace contend {

// A difference of under 5% is within what a host, a clock speed or an interrupt can make.
constexpr double kLeastRealCost = 1.05;

double median_over(const std::vector<CostRound>& rounds,
                   const std::function<double(const CostRound&)>& value);
// Threads that wait for a lock by sleeping do so at least once in a millisecond of CPU time.
bool sleeps_often(const std::vector<CostRound>& rounds, CostRun CostRound::*way);

// The reason and what to do about it, or empty. `cost` is what the rounds would give.
std::string why_unfair(const std::vector<CostRound>& rounds, const CostSamples& samples,
                       double cost);

}  // namespace contend
