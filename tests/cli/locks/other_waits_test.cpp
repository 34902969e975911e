// The split of the time, and the waits that make no futex call, end to end.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {
namespace {

using nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

json entry_named(const json& list, const std::string& name) {
  for (const json& entry : list) {
    if (entry.at("name") == name) return entry;
  }
  throw std::runtime_error(name + " is not in " + list.dump());
}

class OtherWaits : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { NEEDS_ROOT(); }

  std::string built(const std::string& name) const {
    return compile(folder_, source_path("tests/cli/locks/programs/" + name),
                   {"gcc", "-O2", "-g", "-pthread"});
  }
  json recorded(Words words) {
    words.insert(words.begin(), {"record", "-o", path_});
    const Finished record = run_contend(words, {.folder = folder_.path()});
    EXPECT_EQ(record.status, 0) << record.err;
    return json::parse(run_contend({"report", "--json", path_}).out);
  }

  TempDir folder_;
  std::string path_ = folder_ / "run.contend";
};

INSTANTIATE_TEST_SUITE_P(Futex, OtherWaits, ::testing::Values("calls", "sleeps"),
                         [](const auto& test) { return test.param; });

TEST_P(OtherWaits, LocksAreNamedWithWaitersAndHoldersAndTheRestIsListed) {
  const json report =
      recorded({"--futex", GetParam(), "--", "unshare", "--ipc", built("other_waits.c")});
  for (const auto& [name, kind] : {std::pair("spool.lock", "flock"),
                                   {"index.db", "fcntl"},
                                   {"semaphore 0x00005eed", "sysv-semaphore"}}) {
    SCOPED_TRACE(name);
    const json lock = entry_named(report.at("locks"), name);
    EXPECT_EQ(lock.at("kind"), kind);
    EXPECT_TRUE(lock.at("address").is_null());
    EXPECT_THAT(lock.at("waiters").dump(), HasSubstr("append"));
    EXPECT_THAT(lock.at("holders").dump(), HasSubstr("rebuild"));
    EXPECT_THAT(lock.at("advice").dump(), HasSubstr("Do less in hold"));
  }
  EXPECT_EQ(entry_named(report.at("locks"), "semaphore 0x00005eed").at("instances"), 2);
  EXPECT_THAT(report.at("locks").dump(), ::testing::Not(HasSubstr("next_job")));
  EXPECT_THAT(report.at("locks").dump(), HasSubstr("polled_lock"));
  EXPECT_THAT(report.at("other_waits").dump(), HasSubstr("next_line"));
  EXPECT_THAT(entry_named(report.at("locks"), "lock in hold").at("advice").dump(),
              HasSubstr("Do less in hold"));
  for (const char* part : {"runnable_ns", "lock_wait_ns", "other_wait_ns"})
    EXPECT_GT(report.at("time").at(part), 0) << part;
  EXPECT_EQ(run_contend({"report", "--fail-on", "locks", path_}).status, 3);
  EXPECT_THAT(run_contend({"report", "--folded", "-", "--other-waits", path_}).out,
              ContainsRegex("\\[other waits\\];[^\n]*main;next_line;"));
}

class YieldingLock : public OtherWaits {};

TEST_F(YieldingLock, IsChargedItsTimeInTheKernel) {
  const json report = recorded({"--", built("yields.c")});
  const json& lock = report.at("locks").at(0);
  EXPECT_EQ(lock.at("kind"), "yielding-lock");
  EXPECT_THAT(lock.at("waiters").at(0).dump(), HasSubstr("table_lock"));
  EXPECT_GT(lock.at("wait_ns"), report.at("time").at("kernel_ns").get<uint64_t>() / 2);
}

}  // namespace
}  // namespace contend::test
