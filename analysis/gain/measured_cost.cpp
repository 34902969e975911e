#include "analysis/gain/measured_cost.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/gain/cost_fairness.hpp"
#include "base/statistics.hpp"

namespace contend {
namespace {

constexpr double kTightInterval = 1.06;  // 3% each way

// The spread run's work, in units of the confined run's. Linux divides one CPU evenly among threads
// that stay busy for several time slices, so each of their counts stands for an equal part of the
// time. Brief threads get no even shares, and their counts can only be added.
double work_ratio(const CostRound& round) {
  constexpr double kSeveralSlicesNs = 10e6;
  const std::vector<double>& spread = round.spread.work;
  const std::vector<double>& confined = round.confined.work;
  if (spread.empty() || spread.size() != confined.size()) return 1;
  if (round.confined.cpu_ns < kSeveralSlicesNs * double(round.confined.sleeps)) {
    return std::reduce(spread.begin(), spread.end()) /
           std::reduce(confined.begin(), confined.end());
  }
  double sum = 0;
  for (size_t kind = 0; kind < spread.size(); ++kind) sum += spread[kind] / confined[kind];
  return sum / double(spread.size());
}

std::vector<double> sorted_costs(const std::vector<CostRound>& rounds) {
  std::vector<double> costs(rounds.size());
  std::ranges::transform(rounds, costs.begin(), cost_of);
  std::ranges::sort(costs);
  return costs;
}

// The sign test, which assumes no distribution: a host's moves give the rounds two peaks. The
// interval runs from the value of this rank to that of the same rank from the top; 0 for none.
size_t interval_rank(size_t count) {
  constexpr double kEachTail = 0.05;
  double log_term = double(count) * std::log(0.5);
  size_t rank = 0;
  for (double tail = std::exp(log_term); tail <= kEachTail; tail += std::exp(log_term)) {
    ++rank;
    log_term += std::log(double(count - rank + 1) / double(rank));
  }
  return rank;
}

bool is_tight(const Metric& cost) {
  return cost.low && cost.high && *cost.high <= *cost.low * kTightInterval;
}

// In units of the confined run's CPU time, in which the extra time is `cost - 1`.
void divide(MeasuredCost& result, const CostSamples& samples, double cost) {
  for (const SampledLine& line : samples.lines) {
    result.parts.push_back({to_string(line.verdict), line.subject, line.place,
                            std::max(0.0, line.spread_share * cost - line.confined_share)});
  }
  if (sleeps_often(result.rounds, &CostRound::spread)) {
    const double extra = median_over(result.rounds, [&](const CostRound& round) {
      return cost * round.spread.kernel_ns / round.spread.cpu_ns -
             round.confined.kernel_ns / round.confined.cpu_ns;
    });
    if (extra > kLeastRealCost - 1) {
      result.parts.push_back({"sleeping", "time in the kernel", std::nullopt, extra});
      result.notes.emplace_back(
          "Threads sleep and wake each other, as at a contended lock. Their CPU time is counted, "
          "but not their waiting: `contend record` shows that.");
    }
  }
  // Samples charge a line with the work that went on behind it too, so the parts can exceed all.
  double sum = 0;
  for (const CostPart& part : result.parts) sum += part.share;
  const double whole = std::max(sum, cost - 1);
  for (CostPart& part : result.parts) part.share /= whole;
  std::ranges::stable_sort(result.parts, std::greater<>(), &CostPart::share);
  result.unexplained = 1 - sum / whole;
  if (*result.unexplained > 0.5) {
    result.notes.emplace_back(
        "Most of the extra time is at no shared line. It may be stores that stall later code, "
        "lines too many to find, or threads that compete for memory and the last cache.");
  }
}

void note_variation(MeasuredCost& result) {
  constexpr double kShift = 1.25;  // far more than runs differ by on a steady machine
  const std::vector<double> costs = sorted_costs(result.rounds);
  if (quantile(costs, 0.9) > kShift * quantile(costs, 0.1)) {
    result.notes.push_back(fmt::format(
        "Single rounds gave {:.2f}x to {:.2f}x, as when threads or virtual CPUs move between near "
        "and far cores. The cost is their median.",
        costs.front(), costs.back()));
  }
  if (!is_tight(result.cost)) {
    result.notes.push_back(fmt::format("The rounds ended before {}. Raise --time-limit.",
                                       result.cost.low
                                           ? "the interval was within 3% each way"
                                           : "there were five, which an interval needs"));
  }
}

}  // namespace

double cost_of(const CostRound& round) {
  return std::max(1.0, round.spread.cpu_ns) /
         (std::max(1.0, round.confined.cpu_ns) * work_ratio(round));
}

Metric median_cost(const std::vector<CostRound>& rounds) {
  const std::vector<double> costs = sorted_costs(rounds);
  Metric cost{.measured = median(costs), .source = "CPU time"};
  if (const size_t rank = interval_rank(costs.size())) {
    cost.low = costs[rank - 1];
    cost.high = costs[costs.size() - rank];
  }
  return cost;
}

bool is_settled(const std::vector<CostRound>& rounds, const CostSamples& samples) {
  // A busy moment can spoil a few rounds, but hardly most of this many.
  constexpr size_t kRoundsToGiveUp = 7;
  if (rounds.empty()) return false;
  const Metric cost = median_cost(rounds);
  return why_unfair(rounds, samples, cost.measured.value_or(1)).empty()
             ? is_tight(cost)
             : rounds.size() >= kRoundsToGiveUp;
}

MeasuredCost judge_cost(std::vector<CostRound> rounds, const CostSamples& samples) {
  if (rounds.empty()) return {.cost = Metric::unavailable("No round was completed.")};
  MeasuredCost result{.cost = median_cost(rounds)};
  result.rounds = std::move(rounds);
  const double cost = result.cost.measured.value_or(1);
  if (std::string why = why_unfair(result.rounds, samples, cost); !why.empty()) {
    result.cost = Metric::unavailable(std::move(why));
    return result;
  }
  if (cost >= kLeastRealCost) {
    if (samples.missing.empty()) {
      divide(result, samples, cost);
    } else {
      result.notes.push_back("The cost is not divided among findings. " + samples.missing);
    }
  }
  note_variation(result);
  return result;
}

}  // namespace contend
