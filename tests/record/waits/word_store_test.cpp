#include "record/waits/word_store.hpp"

#include <gtest/gtest.h>

#include "analysis/findings/lock_findings.hpp"
#include "record/waits/wait_groups.hpp"

namespace contend::locks {
namespace {

constexpr WordLimits kLimits{
    .samples = 200, .sampled_words = 100, .retired_words = 16, .open_waits = 8, .places = 50};

class WordStoreTest : public testing::Test {
 protected:
  StackId stack(const std::string& caller, const char* primitive = "pthread_mutex_lock") {
    return store_.samples().stacks.add(
        {{.function = primitive, .library = true}, {.function = caller}});
  }
  FutexSample sample(int pid, uint64_t address, uint64_t wait_ns) {
    return {.time_ns = ++now_ns_,
            .pid = pid,
            .key = {uint64_t(pid), address},
            .call = {.expected = 2, .address = address},
            .wait_ns = wait_ns,
            .weight_ns = wait_ns};
  }
  // As the kernel counts a word whose waits were all like this one.
  FutexWord word(const FutexSample& wait, uint64_t waits = 1) {
    FutexTally tally{.wait_ns = waits * wait.wait_ns};
    (wait.open ? tally.open : tally.woken) = waits;
    total_ += tally;
    return {wait.key, wait.pid,     wait.call,
            tally,    wait.wait_ns, {{wait.wait_ns, wait.wait_ns, waits}}};
  }
  void add(const FutexSample& wait, StackId where, const Program& program = {"job", 1}) {
    store_.add(wait, where, {program, wait.pid});
  }
  void run_once(const FutexSample& wait, StackId where) {
    add(wait, where);
    store_.retire(word(wait));
  }
  size_t samples_kept() {
    size_t count = 0;
    for (const auto& [key, kept] : store_.samples().words)
      count += kept.waits.size() + kept.releases.size();
    return count;
  }
  LockFindings findings(const std::vector<FutexWord>& last = {}) {
    const FutexTotals totals{{{"wait", total_.waits(), total_}}};
    return find_locks(group_waits({totals, store_.all_words(last)}, store_.samples()));
  }

  WordStore store_{[](const FutexKey&, const FutexKey*) {}, kLimits};
  FutexTally total_;
  uint64_t now_ns_ = 0;
};

TEST_F(WordStoreTest, ThinningKeepsTheWaitingOfEachStack) {
  const StackId often = stack("often()");
  const StackId once = stack("once()");
  add(sample(1, 0x100, 1000), once);
  for (int wait = 0; wait < 9999; ++wait) add(sample(1, 0x100, 1000), often);
  EXPECT_LE(samples_kept(), 2 * kLimits.samples);
  const WaitFinding lock = findings({word(sample(1, 0x100, 1000), 10'000)}).locks.at(0);
  ASSERT_EQ(lock.waiters.size(), 2);
  EXPECT_EQ(lock.waiters[0].wait_ns, 9'999'000);
  EXPECT_EQ(lock.waiters[0].samples, 9999);
  EXPECT_EQ(lock.waiters[1].wait_ns, 1000);
}

TEST_F(WordStoreTest, StacksThatNeverRepeatAreThinnedTooAndTheHeavyOneStays) {
  add(sample(1, 0x100, 1'000'000), StackId(0));
  for (uint32_t id = 1; id <= 10'000; ++id) add(sample(1, 0x100, 10), StackId(id));
  EXPECT_LE(samples_kept(), 2 * kLimits.samples);
  const std::vector<WaitSample>& waits = store_.samples().words.begin()->second.waits;
  EXPECT_EQ(waits.front().stack, StackId(0));
  EXPECT_EQ(waits.front().weight_ns, 1'000'000);
  uint64_t weight_ns = 0;
  for (const WaitSample& wait : waits) weight_ns += wait.weight_ns;
  EXPECT_EQ(weight_ns, 1'100'000);
}

TEST_F(WordStoreTest, TheLocksOfEndedProcessesFoldWithExactCounts) {
  const StackId put = stack("put()");
  const StackId get = stack("get()");
  for (int pid = 1; pid <= 5000; ++pid) {
    run_once(sample(pid, uint64_t(pid) * 64, pid == 2500 ? 700'000 : 100), put);
    run_once(sample(pid, 0x8, 30), get);
  }
  EXPECT_LE(store_.all_words({}).size(), 3 * kLimits.retired_words);
  EXPECT_LE(samples_kept(), 2 * kLimits.samples);
  EXPECT_LE(store_.samples().places.size(), 2 * kLimits.places);
  const LockFindings found = findings();
  ASSERT_EQ(found.locks.size(), 2);
  EXPECT_EQ(found.unattributed_ns, 0);
  EXPECT_EQ(found.locks[0].tally, (FutexTally{.woken = 5000, .wait_ns = 1'199'900}));
  EXPECT_EQ(found.locks[0].instances, 5000);
  EXPECT_EQ(found.locks[0].address, 2500 * 64);
  EXPECT_EQ(found.locks[0].hottest_ns, 700'000);
  EXPECT_EQ(found.locks[1].tally, (FutexTally{.woken = 5000, .wait_ns = 150'000}));
  EXPECT_EQ(found.locks[1].hottest_ns, 30);
  EXPECT_EQ(found.locks[1].median_ns, 30);
}

TEST_F(WordStoreTest, ProgramsThatWaitInTheSameCodeNeverFoldTogether) {
  const StackId put = stack("put()");
  const std::array<Program, 2> programs{{{"even", 1}, {"odd", 3}}};
  for (int pid = 1; pid <= 2000; ++pid) {
    const uint64_t wait_ns = pid % 2 == 0 ? 100 : 30;
    const FutexSample wait = sample(pid, 0x100, wait_ns);
    add(wait, put, programs.at(pid % 2));
    store_.retire(word(wait));
    store_.retire(word(sample(pid, 0x200, wait_ns)));  // it has no sample of its own
  }
  const LockFindings found = findings();
  ASSERT_EQ(found.locks.size(), 2);
  EXPECT_EQ(found.locks[0].tally, (FutexTally{.woken = 2000, .wait_ns = 200'000}));
  EXPECT_EQ(found.locks[1].tally, (FutexTally{.woken = 2000, .wait_ns = 60'000}));
  for (size_t index = 0; index < programs.size(); ++index) {
    const Processes& processes = found.locks[index].processes;
    ASSERT_GE(processes.size(), kLimits.folded_processes);
    EXPECT_LE(processes.size(), 2 * kLimits.folded_processes + kLimits.retired_words);
    EXPECT_EQ(processes.front().program, programs.at(index));
    EXPECT_EQ(processes.back().program, programs.at(index));
  }
}

TEST_F(WordStoreTest, AWordThatComesBackIsOneInstance) {
  const FutexSample wait = sample(1, 0x100, 100);
  run_once(wait, stack("put()"));
  store_.retire(word(wait, 2));
  const WaitFinding lock = findings({word(wait, 4)}).locks.at(0);
  EXPECT_EQ(lock.instances, 1);
  EXPECT_EQ(lock.tally.woken, 7);
}

TEST_F(WordStoreTest, AStuckLockOutlastsTheIdleThreadsOfManyEndedProcesses) {
  FutexSample stuck = sample(1, 0x100, 500);
  stuck.open = true;
  run_once(stuck, stack("put()"));
  const StackId idle = stack("work()", "pthread_cond_wait");
  for (int pid = 2; pid <= 2001; ++pid) {
    FutexSample wait = sample(pid, 0x200, 1000);
    wait.open = true;
    wait.call.expected = 0;
    run_once(wait, idle);
  }
  const LockFindings found = findings();
  EXPECT_LE(found.open.size(), kLimits.open_waits + kLimits.retired_words);
  EXPECT_EQ(found.open.at(0).pid, 1);
  EXPECT_EQ(found.idle.at(0).tally, (FutexTally{.open = 2000, .wait_ns = 2'000'000}));
}

TEST_F(WordStoreTest, WordsThatNeverRetireOrNeverMatchAreBoundedToo) {
  add(sample(1, 0, 1'000'000), StackId(0));
  for (int pid = 2; pid < 3000; ++pid) {
    add(sample(1, uint64_t(pid) * 8, 10), StackId(0));
    run_once(sample(pid, 0, 10), StackId(pid));
  }
  EXPECT_LE(store_.samples().words.size(), 2 * kLimits.sampled_words + 9 * kLimits.retired_words);
  EXPECT_TRUE(store_.samples().words.contains({1, 0}));
}

}  // namespace
}  // namespace contend::locks
