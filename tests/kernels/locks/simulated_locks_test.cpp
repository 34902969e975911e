// The locks in the simulator: seeded schedules that look for bugs, and the lesson of each kernel.
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "kernels/execute.hpp"
#include "kernels/locks/critical_section.hpp"
#include "tests/kernels/locks/lock_points.hpp"

namespace contend::kernels {
namespace {

SimulatedOutcome explore_schedule(const Point& point, uint64_t operations, int cores,
                                  uint64_t seed) {
  sim::MachineModel model;
  model.set_cores(cores, {});
  model.time_slice_ns = 20'000;
  return run_simulated(point, {.operations = operations}, model,
                       {.seed = seed, .explore = true, .time_limit_ns = 1e10});
}

// A wrong count and a deadlock both throw.
TEST(SimulatedLocks, SurviveRandomSchedules) {
#ifdef CONTEND_SANITIZED
  constexpr uint64_t kSeeds = 14;  // each takes over a hundred times as long
#else
  constexpr uint64_t kSeeds = 300;
#endif
  for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
    const int threads = 2 + int(seed % 4);
    const int cores = seed % 5 == 0 ? 2 : threads;
    for (const Point& point :
         lock_points(threads, seed % 7 == 0 ? 8000 : 20, int(seed % 3) * 300)) {
      ASSERT_NO_THROW(explore_schedule(point, 8, cores, seed)) << point.name() << ", seed " << seed;
    }
  }
}

TEST(SimulatedLocks, SurviveBulkOperationsOnHeldLocks) {
  const Kernel& kernel = nested_locks_kernel();
  int bulk_revocations = 0;
  uint64_t inflations = 0;
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    const int threads = 2 + int(seed % 4);
    const Point point =
        make_point(kernel, kernel.variants[0], {{"threads", threads}, {"hold", 100}});
    const EventCounts events = explore_schedule(point, 100, threads, seed).events;
    EXPECT_LE(events[size_t(Event::Revocations)], 40U);
    bulk_revocations += events[size_t(Event::Revocations)] == 40;
    inflations += events[size_t(Event::Inflations)];
  }
  EXPECT_GT(bulk_revocations, 0);
  EXPECT_GT(inflations, 0U);
}

// Tests and sets in two instructions.
struct LeakyLock {
  void lock(Machine auto& m) {
    spin_until(m, [&] { return m.load(held) == 0; });
    m.store(held, 1);
  }
  void unlock(Machine auto& m) { m.store(held, 0); }
  uint64_t held = 0;
};

// Looks for sleepers while its release may still be in the store buffer.
struct UnfencedLock {
  void lock(Machine auto& m) {
    while (m.swap(held, 1) != 0) {
      m.fetch_add(sleepers, 1);
      m.futex_wait(held, 1);
      m.fetch_add(sleepers, ~uint64_t{0});
    }
  }
  void unlock(Machine auto& m) {
    m.store(held, 0);
    if (m.load(sleepers) != 0) m.futex_wake(held, 1);
  }
  uint32_t held = 0;
  alignas(kApart) uint64_t sleepers = 0;
};

template <typename Lock>
bool some_schedule_breaks() {
  const Kernel kernel = kernel_of(kUnder<Lock>);
  for (uint64_t seed = 1; seed <= 2000; ++seed) {
    try {
      explore_schedule(make_point(kernel, kernel.variants[0], {{"hold", 20}}), 2, 2, seed);
    } catch (const Error&) {
      return true;
    }
  }
  return false;
}

TEST(SimulatedLocks, RandomSchedulesCatchALockThatLeaks) {
  EXPECT_TRUE(some_schedule_breaks<LeakyLock>());
}
TEST(SimulatedLocks, RandomSchedulesCatchALostWakeUp) {
  EXPECT_TRUE(some_schedule_breaks<UnfencedLock>());
}

SimulatedOutcome predict_lock(const std::string& name, const Settings& settings = {}) {
  const Point point = find_points(name, settings).at(0);
  sim::MachineModel model;
  model.set_cores(point.threads(), {});
  return run_simulated(point, {.operations = 200}, model);
}

uint64_t predicted_count(Event event, const std::string& name, const Settings& settings = {}) {
  return predict_lock(name, settings).events[size_t(event)];
}

TEST(LockLessons, OnlyContentionInflates) {
  EXPECT_EQ(predicted_count(Event::Inflations, "locks/inflating", {{"threads", 1}}), 0U);
  EXPECT_EQ(predicted_count(Event::Inflations, "locks/inflating"), 1U);
  EXPECT_EQ(predict_lock("locks/mutex", {{"threads", 1}}).futex_calls, 0U);
}

TEST(LockLessons, BiasingHelpsOneThreadAndEndsWithTheSecond) {
  EXPECT_LT(predict_lock("biasing/biased").elapsed_ns, predict_lock("biasing/thin").elapsed_ns / 2);
  EXPECT_EQ(predicted_count(Event::Revocations, "biasing/biased", {{"threads", 2}}), 1U);
}

TEST(LockLessons, AClassStopsBiasingAfterFortyRevocations) {
  EXPECT_EQ(predicted_count(Event::Revocations, "revocation/one-by-one"), 400U);
  EXPECT_EQ(predicted_count(Event::Revocations, "revocation/bulk"), 40U);
  EXPECT_EQ(predicted_count(Event::Revocations, "revocation/thin"), 0U);
}

TEST(LockLessons, QueuesAreFairAndFairSleepingIsSlow) {
  EXPECT_GT(predict_lock("spin-locks/ticket", {{"threads", 4}}).fairness, 0.98);
  EXPECT_GT(predict_lock("spin-locks/mcs", {{"threads", 4}}).fairness, 0.98);
  const SimulatedOutcome fair = predict_lock("fairness/fair", {{"threads", 4}});
  const SimulatedOutcome barging = predict_lock("fairness/barging", {{"threads", 4}});
  EXPECT_GT(fair.fairness, 0.98);
  EXPECT_GT(fair.elapsed_ns, barging.elapsed_ns);
  EXPECT_GT(fair.events[size_t(Event::Parks)], barging.events[size_t(Event::Parks)]);
}

TEST(LockLessons, SpinningSavesParksOnlyUnderShortHolds) {
  EXPECT_LT(predicted_count(Event::Parks, "spinning/adaptive-short") * 5,
            predicted_count(Event::Parks, "spinning/none-short"));
  EXPECT_GT(predicted_count(Event::Parks, "spinning/adaptive-long"), 100U);
  EXPECT_LT(predicted_count(Event::Spins, "spinning/adaptive-long") * 5,
            predicted_count(Event::Spins, "spinning/fixed-long"));
  EXPECT_LT(predict_lock("mutexes/adaptive").futex_calls,
            predict_lock("mutexes/normal").futex_calls);
}

TEST(LockLessons, FewerLocksTakeLessTime) {
  const double coarsened = predict_lock("coarsening/coarsened").elapsed_ns;
  EXPECT_GT(predict_lock("coarsening/separate").elapsed_ns, 2 * coarsened);
  EXPECT_LT(predict_lock("coarsening/eliminated").elapsed_ns, coarsened);
}

}  // namespace
}  // namespace contend::kernels
