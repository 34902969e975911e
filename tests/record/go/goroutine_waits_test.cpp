#include <gmock/gmock.h>

#include "analysis/findings/lock_findings.hpp"
#include "record/go/lock_groups.hpp"

namespace contend::go {
namespace {

constexpr LockId kGuard{0x1000, WaitKind::Mutex};
constexpr StackId kPost{0};
constexpr StackId kAudit{1};

Stack called_from(const std::vector<std::string>& library, const std::string& own = "main.run") {
  Stack stack;
  for (const std::string& function : library)
    stack.push_back({.function = function, .library = true});
  stack.push_back({own, "/src/main.go", 7});
  return stack;
}

class GoLedger : public testing::Test {
 protected:
  GoLedger() { ledger.open(100); }
  void wake(uint64_t goroutine, uint64_t time_ns, StackId waker = kAudit) {
    ledger.wake(goroutine, time_ns, [=] { return waker; });
  }
  LockWaits sums() { return ledger.take_totals().locks[kGuard]; }

  WaitLedger ledger;
};

TEST_F(GoLedger, TheLongHolderIsBlamedForTheWholeQueue) {
  for (const uint64_t goroutine : {1, 2, 3}) ledger.begin(goroutine, {kGuard, kPost, 100});
  wake(1, 1100);
  wake(2, 1110, kPost);
  wake(3, 1120, kPost);
  LockWaits waits = sums();
  EXPECT_EQ(waits.waiters[kPost].wait_ns, 3030);
  EXPECT_EQ(waits.waiters[kPost].waits, 3);
  EXPECT_EQ(waits.holders[kAudit].wait_ns, 3000);
  EXPECT_EQ(waits.holders[kPost].wait_ns, 30);
  EXPECT_EQ(waits.max_ns, 1020);
}

TEST_F(GoLedger, AGoroutineThatFoundTheSemaphoreFreeDidNotWait) {
  ledger.begin(1, {kGuard, kPost, 100});
  ledger.begin(2, {kGuard, kPost, 100});
  ledger.begin(1, {kGuard, kPost, 5000});
  ledger.check(1000, 10, [](uint64_t) { return false; });
  wake(1, 5050);
  EXPECT_THAT(ledger.settle(9000), testing::IsEmpty());
  LockWaits waits = sums();
  EXPECT_EQ(waits.waiters[kPost].wait_ns, 50);
  EXPECT_EQ(waits.holders[kAudit].wait_ns, 50);
}

TEST_F(GoLedger, AWakeFromTheRuntimesOwnSemaphoreEndsNoEarlierWait) {
  ledger.begin(1, {kGuard, kPost, 100});
  ledger.forget(1);
  wake(1, 9000);
  EXPECT_THAT(ledger.take_totals().locks, testing::IsEmpty());
}

TEST_F(GoLedger, AWaitGoesOnWhenANewcomerTakesItsTurn) {
  ledger.begin(1, {kGuard, kPost, 100});
  wake(1, 200);
  wake(1, 700);
  LockWaits waits = sums();
  EXPECT_EQ(waits.waiters[kPost].wait_ns, 600);
  EXPECT_EQ(waits.waiters[kPost].waits, 1);
}

TEST_F(GoLedger, OneThatIsBackInTheQueueAtTheEndIsStillWaiting) {
  for (const uint64_t goroutine : {1, 2}) {
    ledger.begin(goroutine, {kGuard, kPost, 100});
    wake(goroutine, 200);
  }
  ledger.confirm(1);
  EXPECT_EQ(ledger.settle(1100).size(), 1);
  EXPECT_EQ(sums().waiters[kPost].wait_ns, 1100);
}

TEST_F(GoLedger, AnOpenWaitIsCountedOnceAcrossIntervals) {
  ledger.adopt(1, {kGuard, kPost, 0});
  EXPECT_EQ(ledger.settle(1100).size(), 1);
  EXPECT_EQ(sums().waiters[kPost].wait_ns, 1000);
  wake(1, 1400);
  EXPECT_EQ(sums().waiters[kPost].wait_ns, 300);
}

TEST_F(GoLedger, MoreLocksThanFitKeepTheirTime) {
  const uint64_t locks = WaitTotals::kMostLocks + 500;
  for (uint64_t index = 1; index <= locks; ++index) {
    ledger.begin(1, {{8 * index, WaitKind::Mutex}, kPost, 100 * index});
    wake(1, 100 * index + 10);
  }
  WaitTotals totals = ledger.take_totals();
  EXPECT_EQ(totals.locks.size(), WaitTotals::kMostLocks + 1);
  EXPECT_EQ((totals.locks[{0, WaitKind::Mutex, kPost}].waiters[kPost].wait_ns), 5000);
}

TEST_F(GoLedger, InstancesOfAFieldAreOneLockOutsideTheFutexTotals) {
  ledger.begin(1, {kGuard, kPost, 100});
  ledger.begin(2, {{0x2000, WaitKind::Mutex}, kPost, 100});
  wake(1, 200);
  wake(2, 400);
  ProcessWaits waits{.estimated = true};
  const WaitTotals window = ledger.take_totals();
  waits.totals.add(window);
  waits.totals.extrapolate(window, 2);

  LockProfile profile{.observed = true, .totals = {{{"wait", 1, {.woken = 1, .wait_ns = 77}}}}};
  LockGroups groups(profile);
  const StackTable stacks{called_from({"sync.(*Mutex).Lock"}, "main.post"),
                          called_from({"sync.(*Mutex).Unlock"}, "main.audit")};
  groups.add(waits, {{"bank"}, 7}, stacks, [](const LockId&, const LockWaits&) {
    return DataName{.path = "main.Ledger::guard", .field = "main.Ledger::guard"};
  });
  groups.finish();
  const LockFindings findings = find_locks(profile);
  ASSERT_EQ(findings.locks.size(), 1);
  const WaitFinding& lock = findings.locks[0];
  EXPECT_EQ(lock.name, "main.Ledger::guard");
  EXPECT_TRUE(lock.goroutines && lock.estimated);
  EXPECT_EQ(lock.tally, (FutexTally{.woken = 6, .wait_ns = 1200}));
  EXPECT_EQ(std::tuple(lock.instances, lock.address, lock.hottest_ns), std::tuple(2, 0x2000, 900));
  EXPECT_EQ(lock.holders.at(0).stack.back().function, "main.audit");
  EXPECT_EQ(findings.unattributed_ns, 77);
}

TEST(GoWaitCause, TheThreeSemaphoresOfAnRWMutexAreOneLock) {
  const auto cause = [](const std::vector<std::string>& frames) {
    const WaitCause found = cause_of(called_from(frames));
    return std::pair(found.kind, int(found.semaphore_offset));
  };
  EXPECT_EQ(
      cause({"internal/sync.(*Mutex).lockSlow", "sync.(*Mutex).Lock", "sync.(*RWMutex).Lock"}),
      std::pair(WaitKind::RwLock, 4));
  EXPECT_EQ(cause({"sync.(*RWMutex).Lock"}), std::pair(WaitKind::RwLock, 8));
  EXPECT_EQ(cause({"sync.(*RWMutex).RLock"}), std::pair(WaitKind::RwLock, 12));
  EXPECT_EQ(cause({"sync.(*Mutex).lockSlow"}), std::pair(WaitKind::Mutex, 4));
  EXPECT_EQ(cause({"sync.(*Mutex).lockSlow", "sync.(*Once).doSlow"}).first, WaitKind::Once);
  EXPECT_EQ(cause({"sync.(*WaitGroup).Wait"}).first, WaitKind::Join);
  EXPECT_EQ(cause({"runtime.gcStart"}).first, WaitKind::Runtime);
}

TEST(GoTrapBudget, AProcessThatNeverStopsWaitingKeepsToTheRate) {
  constexpr uint64_t kDrains = 4000;
  constexpr uint64_t kDrainNs = 25'000'000;
  TrapBudget budget;
  double traps = 0;
  bool probing = true;
  for (uint64_t drain = 0; drain < kDrains; ++drain) {
    const uint64_t more = probing ? 3000 : 0;
    traps += double(more);
    budget.spend(more, kDrainNs);
    probing = probing ? !budget.is_spent() : budget.may_resume();
  }
  EXPECT_NEAR(traps, TrapBudget::kFirstTraps + 100 * TrapBudget::kTrapsPerSecond, 15'000);
}

}  // namespace
}  // namespace contend::go
