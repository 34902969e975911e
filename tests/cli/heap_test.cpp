#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {
namespace {

TEST(RecordHeap, SaysWhereEachNeighbourWasAllocated) {
  NEEDS_PERF_EVENTS();
  NEEDS_TWO_CPUS();
  const TempDir folder;
  const std::string program =
      compile(folder, source_path("tests/cli/programs/unrelated_blocks.cpp"),
              {"g++", "-std=c++20", "-O2", "-g"});
  const std::string recording = folder / "heap.contend";
  const Finished recorded = run_contend({"record", "--heap", "-o", recording, "--", program});
  EXPECT_THAT(recorded.err, testing::HasSubstr("in 16 bytes allocated by start_timer "));

  const auto report = nlohmann::json::parse(run_contend({"report", "--json", recording}).out);
  ASSERT_FALSE(report["lines"].empty()) << recorded.err;
  EXPECT_EQ(report["lines"][0]["separate_objects"], true);
  std::set<std::string> sources;
  for (const auto& access : report["lines"][0]["accesses"]) {
    if (!access["allocation"].is_null())
      sources.insert(access["allocation"]["source"].get<std::string>());
  }
  EXPECT_THAT(sources,
              testing::UnorderedElementsAre("unrelated_blocks.cpp:9", "unrelated_blocks.cpp:11"));
}

TEST(RecordHeap, CannotAttach) {
  const Finished refused = run_contend({"record", "--heap", "-p", std::to_string(getpid())});
  EXPECT_NE(refused.status, 0);
  EXPECT_THAT(refused.err, testing::HasSubstr("cannot use --heap with -p"));
}

}  // namespace
}  // namespace contend::test
