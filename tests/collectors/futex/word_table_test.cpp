#include "collectors/futex/word_table.hpp"

#include <bpf/bpf.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file_descriptor.hpp"
#include "bpf/records.h"
#include "tests/support/tiers.hpp"

namespace contend {
namespace {

class KernelWords : public testing::Test {
 protected:
  static constexpr uint32_t kCapacity = 4096;

  void SetUp() override {
    NEEDS_ROOT();
    map_ = FileDescriptor(bpf_map_create(BPF_MAP_TYPE_HASH, "words", sizeof(word_key),
                                         sizeof(word_state), kCapacity, nullptr));
    ASSERT_TRUE(map_);
  }
  void put(const word_key& key, int pid, uint64_t waits = 1, uint64_t waiters = 0) {
    word_state word{.queue = waiters, .pid = uint32_t(pid)};
    word.tally.outcomes[OUTCOME_WOKEN] = waits;
    ASSERT_EQ(bpf_map_update_elem(map_.get(), &key, &word, BPF_ANY), 0);
  }
  // The clock stands still, so the calls after the end of a pass do nothing.
  size_t taken_in_a_pass(WordTable& table) {
    now_ns_ += 10'000'000'000;
    size_t taken = 0;
    for (int part = 0; part < 10; ++part) taken += table.take_finished(now_ns_).size();
    return taken;
  }

  FileDescriptor map_;
  uint64_t now_ns_ = 0;
};

TEST_F(KernelWords, OnlyThePrivateWordsOfEndedProcessesLeaveARoomyTable) {
  const int child = fork();
  if (child == 0) _exit(0);
  siginfo_t info{};
  ASSERT_EQ(waitid(P_PID, child, &info, WEXITED | WNOWAIT), 0);
  for (uint64_t offset = 0; offset < 3000; ++offset) put({1, offset}, child);
  put({.object = 2, .shared = 1}, child);
  put({3}, getpid());
  WordTable table(map_.get());
  EXPECT_EQ(table.read_all().size(), 3002);
  EXPECT_EQ(taken_in_a_pass(table), 3000);
  waitpid(child, nullptr, 0);
  EXPECT_EQ(taken_in_a_pass(table) + taken_in_a_pass(table), 0);
  EXPECT_EQ(table.read_all().size(), 2);
}

TEST_F(KernelWords, IdleWordsLeaveACrowdedTable) {
  for (uint64_t offset = 0; offset < 3000; ++offset) put({1, offset}, getpid());
  put({2}, getpid(), 0, 1);  // a thread sleeps on it throughout
  WordTable table(map_.get());
  size_t taken = 0;
  for (uint64_t waits = 1; waits <= 4; ++waits) {
    put({3}, getpid(), waits);
    taken += taken_in_a_pass(table);
  }
  EXPECT_EQ(taken, 3000);
  EXPECT_EQ(table.read_all().size(), 2);
}

TEST_F(KernelWords, ClearingTakesEveryWord) {
  for (uint64_t offset = 0; offset < 3000; ++offset) put({1, offset}, getpid(), 1, offset % 2);
  WordTable table(map_.get());
  table.clear();
  EXPECT_TRUE(table.read_all().empty());
}

}  // namespace
}  // namespace contend
