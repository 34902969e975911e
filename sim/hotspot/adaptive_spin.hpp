// How long a thread spins on a HotSpot monitor before it parks (ObjectMonitor::TrySpin, JDK 17).
// Each monitor has a budget of turns, which wins raise and exhausted spins lower.
#pragma once

#include <algorithm>
#include <cstdint>

namespace contend::sim::hotspot {

constexpr int kQuickTries = 11;          // Knob_PreSpin + 1; made whatever the budget
constexpr uint64_t kSpinLimit = 5000;    // Knob_SpinLimit, and a new monitor's budget
constexpr uint64_t kSpinBonus = 100;     // Knob_Bonus
constexpr uint64_t kSpinPenalty = 200;   // Knob_Penalty
constexpr uint64_t kSpinPoverty = 1000;  // Knob_Poverty
constexpr uint64_t kTurnsPerPause = 256;
constexpr int kSpinsBeforeFirstPark = 2;

enum class SpinOutcome {
  Won,
  Exhausted,
  Abandoned,  // a lost CAS, a new owner, or an owner that is not running: says nothing of the hold
};

constexpr uint64_t budget_after(SpinOutcome outcome, uint64_t budget) {
  switch (outcome) {
    case SpinOutcome::Won:
      return budget < kSpinLimit ? std::max(budget, kSpinPoverty) + kSpinBonus : budget;
    case SpinOutcome::Exhausted: return budget - std::min(budget, kSpinPenalty);
    case SpinOutcome::Abandoned: break;
  }
  return budget;
}

}  // namespace contend::sim::hotspot
