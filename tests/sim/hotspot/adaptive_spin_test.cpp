#include "sim/hotspot/adaptive_spin.hpp"

#include <gtest/gtest.h>

namespace contend::sim::hotspot {
namespace {

TEST(AdaptiveSpin, ThirteenFruitlessAcquisitionsEndTheSpinning) {
  uint64_t budget = kSpinLimit;
  int spins = 0;
  for (; budget != 0; ++spins) budget = budget_after(SpinOutcome::Exhausted, budget);
  EXPECT_EQ((spins + 1) / kSpinsBeforeFirstPark, 13);
  EXPECT_EQ(budget_after(SpinOutcome::Exhausted, 100), 0U);
}

TEST(AdaptiveSpin, OneWinBringsItBack) {
  EXPECT_EQ(budget_after(SpinOutcome::Won, 0), 1100U);
  EXPECT_EQ(budget_after(SpinOutcome::Won, 1100), 1200U);
  EXPECT_EQ(budget_after(SpinOutcome::Won, kSpinLimit), kSpinLimit);
  EXPECT_EQ(budget_after(SpinOutcome::Abandoned, 600), 600U);
}

}  // namespace
}  // namespace contend::sim::hotspot
