#include "record/waits/wait_groups.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "analysis/findings/lock_findings.hpp"
#include "record/waits/apportion.hpp"

namespace contend::locks {
namespace {

class WaitGroups : public testing::Test {
 protected:
  StackId stack(const std::string& primitive, const std::string& caller, const char* module = "") {
    samples_.stacks.push_back({{.function = primitive, .module = module, .library = true},
                               {.function = caller, .module = *module != 0 ? "[jit]" : ""}});
    return StackId(samples_.stacks.size() - 1);
  }
  WordSamples& word(uint64_t address, uint64_t waits, uint64_t wait_ns) {
    const FutexTally tally{.woken = waits, .wait_ns = wait_ns};
    const uint64_t each = wait_ns / waits;
    trace_.words.push_back(
        {{1, address}, 1, {.address = address}, tally, each, {{each, each, waits}}});
    trace_.totals.operations.push_back({"wait", waits, tally});
    return samples_.words[{1, address}];
  }
  LockFindings findings() { return find_locks(group_waits(trace_, samples_)); }

  FutexTrace trace_;
  NamedSamples samples_;
};

TEST_F(WaitGroups, ShardsAreOneLockAndIdlenessIsApart) {
  const StackId put = stack("pthread_mutex_lock", "put()");
  word(0x100, 10, 1000) = {{{1, 100, 100, put}}, {}, {"table[0].lock", "table[].lock"}};
  word(0x200, 30, 9000) = {{{1, 300, 300, put}}, {}, {"table[4].lock", "table[].lock"}};
  word(0x300, 10, 2000).waits = {{1, 200, 200, put}};  // its memory could not be named
  word(0x400, 1, 50'000).waits = {{1, 50'000, 50'000, stack("pthread_cond_wait", "work()")}};
  word(0x500, 1, 70);  // it has no stack
  const LockFindings found = findings();
  ASSERT_EQ(found.locks.size(), 1);
  const WaitFinding& lock = found.locks[0];
  EXPECT_EQ(lock.name, "table[].lock");
  EXPECT_EQ(lock.instances, 3);
  EXPECT_EQ(lock.address, 0x200);
  EXPECT_EQ(lock.tally, (FutexTally{.woken = 50, .wait_ns = 12'000}));
  EXPECT_EQ(lock.waiters.at(0).wait_ns, 12'000);
  EXPECT_EQ(lock.median_ns, 300);
  EXPECT_EQ(found.idle.at(0).name, "condition in work()");
  EXPECT_EQ(found.unattributed_ns, 70);
}

TEST_F(WaitGroups, LocksOfOneNameAreOneOnlyWithinAProgramOrASharedFile) {
  const StackId put = stack("pthread_mutex_lock", "put()");
  const Program alpha{"alpha", 1}, beta{"beta", 2};
  const auto add = [&](FutexKey key, uint64_t wait_ns, const Processes& processes) {
    trace_.words.push_back({key, processes[0].pid, {}, {.woken = 1, .wait_ns = wait_ns}});
    samples_.words[key] = {
        .waits = {{1, wait_ns, wait_ns, put}}, .name = {"guard", "guard"}, .processes = processes};
  };
  add({1, 64}, 400, {{alpha, 1}});
  add({2, 64}, 400, {{alpha, 2}});
  add({3, 64}, 300, {{beta, 3}});
  add({9, 0, 1, true}, 100, {{alpha, 1}});
  add({9, 64, 1, true}, 100, {{beta, 3}});
  const std::vector<WaitFinding> locks = findings().locks;
  ASSERT_EQ(locks.size(), 3);
  EXPECT_EQ(locks[0].processes, (Processes{{alpha, 1}, {alpha, 2}}));
  EXPECT_EQ(locks[1].processes, (Processes{{beta, 3}}));
  EXPECT_EQ(locks[2].processes, (Processes{{alpha, 1}, {beta, 3}}));
}

TEST_F(WaitGroups, AWordThatBelongsToItsWaiterIsDividedByTheCodeThatAsked) {
  const auto asked_by = [&](const char* caller) {
    return samples_.stacks.add({{.function = "sem_wait", .library = true},
                                {.function = "QueueLockAcquire"},
                                {.function = caller}});
  };
  const StackId log = asked_by("flush_log"), page = asked_by("read_page");
  const StackId release = samples_.stacks.add({{.function = "sem_post", .library = true},
                                               {.function = "SemaphoreUnlock"},
                                               {.function = "QueueLockRelease"},
                                               {.function = "write_log"}});
  for (const int tid : {1, 2}) {
    word(uint64_t{0x100} * tid, 2, 1000) = {.waits = {{1, 700, 700, log}, {2, 300, 300, page}},
                                            .releases = {{1, 700, 700, release}},
                                            .name = {"Worker::turn", "Worker::turn"},
                                            .last_waiter = tid};
  }
  const std::vector<WaitFinding> locks = findings().locks;
  ASSERT_EQ(locks.size(), 2);
  EXPECT_EQ(locks[0].name, "lock in flush_log");
  EXPECT_EQ(locks[0].tally.wait_ns, 1400);
  EXPECT_EQ(user_frame(locks[0].holders.at(0).stack)->function, "write_log");
  EXPECT_EQ(locks[1].name, "lock in read_page");
  for (FutexWord& each : trace_.words) each.passed_on = 1;
  EXPECT_EQ(findings().locks.at(0).name, "Worker::turn");
}

TEST_F(WaitGroups, SleepsInOneRoutineAreToldApartByTheirReasons) {
  const auto add = [&](uint64_t place, const char* reason, const char* caller) {
    const StackId id = samples_.stacks.add({{.function = "epoll_wait", .library = true},
                                            {.function = "WaitForEvents"},
                                            {.function = reason},
                                            {.function = caller}});
    word(place, 10, 1000).waits = {{1, 100, 1000, id, {.verb = FutexVerb::Sleep}}};
  };
  add(0x100, "read_request", "serve");
  add(0x200, "RowLock", "update_row");
  trace_.totals.operations.clear();
  const LockFindings found = findings();
  EXPECT_EQ(found.other.at(0).name, "epoll_wait in read_request");
  EXPECT_EQ(found.locks.at(0).name, "RowLock in update_row");
  EXPECT_EQ(found.locks[0].kind, WaitKind::SleepLock);
}

TEST_F(WaitGroups, TheTwoWordsOfAnRwlockAreOneInstance) {
  word(0x108, 1, 100).waits = {{1, 100, 100, stack("pthread_rwlock_rdlock", "read()")}};
  word(0x10c, 1, 300).waits = {{1, 300, 300, stack("pthread_rwlock_wrlock", "write()")}};
  const LockFindings found = findings();
  ASSERT_EQ(found.locks.size(), 1);
  EXPECT_EQ(found.locks[0].instances, 1);
  EXPECT_EQ(found.locks[0].waiters.size(), 2);
}

TEST_F(WaitGroups, ABarrierThatPassesThroughALocksValueIsNoLock) {
  const StackId unnamed = stack("a+0x1", "a+0x2");
  word(0x100, 2, 200).waits = {{1, 100, 100, unnamed}, {2, 100, 100, unnamed, {WaitKind::Mutex}}};
  trace_.words.back().passed_on = 1;
  EXPECT_TRUE(findings().locks.empty());
}

TEST_F(WaitGroups, ThePartsOfPythonsGilAreOneLock) {
  const StackId condition = stack("pthread_cond_timedwait", "python3+0x1");
  word(0x100, 5, 500) = {{{1, 100, 100, condition}}, {}, {"_PyRuntime+432"}};
  word(0x108, 1, 20) = {
      {{1, 20, 20, stack("pthread_mutex_lock", "python3+0x2")}}, {}, {"_PyRuntime+440"}};
  word(0x200, 1, 3).waits = {{1, 3, 3, stack("pthread_cond_timedwait", "take_gil")}};
  word(0x300, 1, 9000).waits = {{1, 9000, 9000, stack("pthread_cond_wait", "blas_thread")}};
  const LockFindings found = findings();
  ASSERT_EQ(found.locks.size(), 1);
  EXPECT_EQ(found.locks[0].name, "Python's GIL");
  EXPECT_EQ(found.locks[0].tally.wait_ns, 523);
  EXPECT_EQ(found.idle.size(), 1);
}

TEST_F(WaitGroups, ALockIsNamedPastItsWrappersButNotPastItsCaller) {
  samples_.stacks.push_back({{.function = "pthread_mutex_lock", .library = true},
                             {.function = "port::Mutex::Lock()"},
                             {.function = "TimedMutex::LockInternal()"},
                             {.function = "start_transaction()"},
                             {.function = "handler::external_lock(int)"},
                             {.function = "execute()"}});
  word(0x100, 1, 100).waits = {{1, 100, 100, StackId(0)}};
  EXPECT_EQ(findings().locks.at(0).name, "mutex in start_transaction()");
}

TEST_F(WaitGroups, ALockInsideAnotherIsNotTakenForTheOuterOne) {
  samples_.stacks.push_back({{.function = "sem_wait", .library = true},
                             {.function = "LWLockAcquire"},
                             {.function = "ProcSleep"},
                             {.function = "LockAcquire"},
                             {.function = "WaitForRow"}});
  word(0x100, 1, 100).waits = {{1, 100, 100, StackId(0)}};
  EXPECT_EQ(findings().locks.at(0).name, "lock in ProcSleep");
}

TEST_F(WaitGroups, ARuntimesOwnLockIsNamedByTheNearestFrameWithAName) {
  samples_.stacks.push_back(
      {{.function = "libc.so.6+0x10", .module = "libc.so.6", .library = true},
       {.function = "pthread_mutex_lock", .library = true},
       {.function = "std::locale::locale()", .module = "libstdc++.so.6", .library = true},
       {.function = "format()"}});
  word(0x100, 1, 100) = {{{1, 100, 100, StackId(0)}}, {}, {"libstdc++.so.6+0x100"}};
  EXPECT_EQ(findings().locks.at(0).name, "mutex in std::locale::locale()");
}

TEST_F(WaitGroups, AnArenasLockIsNamedAmongOtherLibraryFrames) {
  samples_.stacks.push_back({{.function = "futex_wait", .inlined = true, .library = true},
                             {.function = "__GI___lll_lock_wait_private", .library = true},
                             {.function = "__libc_malloc", .library = true},
                             {.function = "operator new(unsigned long)", .library = true},
                             {.function = "parse()"}});
  word(0x100, 1, 100).waits = {{1, 100, 100, StackId(0)}};
  EXPECT_EQ(findings().locks.at(0).name, "malloc's arena lock");
}

TEST_F(WaitGroups, AJavaThreadsWordIsDividedAmongItsMethodsWithTheirHolders) {
  const StackId waiting = stack("ObjectMonitor::wait(long)", "A.rest", "libjvm.so");
  const StackId entering = stack("ObjectMonitor::enter()", "A.post", "libjvm.so");
  const StackId notifying = stack("ObjectMonitor::exit()", "A.notify", "libjvm.so");
  const StackId leaving = stack("ObjectMonitor::exit()", "A.audit", "libjvm.so");
  word(0x100, 101, 1'100'000) = {{{10, 1'000'000, 1'000'000, waiting}, {20, 1000, 4000, entering}},
                                 {{9, 1'000'000, 1'000'000, notifying}, {19, 900, 4000, leaving}}};
  const LockFindings found = findings();
  const WaitFinding& lock = found.locks.at(0);
  EXPECT_EQ(lock.name, "synchronized in A.post");
  EXPECT_TRUE(lock.estimated);
  EXPECT_EQ(lock.tally, (FutexTally{.woken = 100, .wait_ns = 100'000}));
  ASSERT_EQ(lock.holders.size(), 1);
  EXPECT_EQ(lock.holders[0].stack.back().function, "A.audit");
  EXPECT_EQ(found.idle.at(0).tally.wait_ns, 1'000'000);
}

TEST(LockFindings, OnlyTheThreadsOnACycleAreDeadlocked) {
  LockProfile profile{.stacks = {{}}};
  for (const auto& [tid, owner] : {std::pair(1, 2), {2, 3}, {3, 2}, {4, 4}, {5, 9}}) {
    profile.open.push_back({{.tid = tid, .wait_ns = 1'000'000'000, .owner_tid = owner}});
  }
  for (const OpenWait& wait : find_locks(profile).open) {
    EXPECT_EQ(wait.deadlocked, wait.tid >= 2 && wait.tid <= 4) << wait.tid;
  }
}

TEST(Apportion, PartsAddUpAndStayNearTheirShare) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<double> weights(1 + random() % 20);
    for (double& weight : weights) weight = double(1 + random() % 1000);
    const uint64_t total = random() % 1'000'000;
    const auto parts = apportion(total, weights);
    EXPECT_EQ(std::reduce(parts.begin(), parts.end()), total);
    EXPECT_NEAR(parts.back(), total * weights.back() / std::reduce(weights.begin(), weights.end()),
                1);
  }
}

TEST(Apportion, QuantilesComeFromTheirBucket) {
  const std::vector<WaitBucket> buckets = {{800, 900, 2}, {100, 200, 98}, {100, 200, 100}};
  EXPECT_NEAR(histogram_quantile(buckets, 0.5, 850), 150, 1);
  EXPECT_NEAR(histogram_quantile(buckets, 0.99, 850), 200, 1);
  EXPECT_EQ(histogram_quantile(buckets, 1, 850), 850);
  EXPECT_EQ(histogram_quantile({}, 0.5, 0), 0);
}

}  // namespace
}  // namespace contend::locks
