// Recordings of the running kernel.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "record/store/recording_file.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class InKernel : public ::testing::Test {
 protected:
  void SetUp() override {
    NEEDS_ROOT();
    NEEDS_TWO_CPUS();
  }

  json record(const char* mode, const char* min_share) {
    const std::string program =
        compile(folder_, source_path("tests/cli/record/programs/system_calls.c"),
                {"gcc", "-O2", "-g", "-pthread"});
    EXPECT_EQ(run_contend({"record", "-o", path_, "--", program, mode}).status, 0);
    return json::parse(run_contend({"report", "--json", "--min-share", min_share, path_}).out);
  }

  TempDir folder_;
  std::string path_ = folder_ / "run.contend";
};

std::string entry_named(const json& entries, const char* key, const char* name) {
  for (const json& entry : entries) {
    if (entry.at(key).get<std::string>().find(name) != std::string::npos) return entry.dump();
  }
  return "";
}

TEST_F(InKernel, LinesAndLocksAreNamedUnderTheProgramsCallsAndNoAddressIsKept) {
  const json report = record("shared", "0.1");
  const json& kernel = report.at("kernel");
  SCOPED_TRACE(report.at("quality").dump());
  EXPECT_THAT(entry_named(kernel.at("lines"), "subject", "file::f_"), HasSubstr("look_up"));
  EXPECT_THAT(entry_named(kernel.at("locks"), "name", "mm_struct::mmap_lock"),
              AllOf(HasSubstr("use_scratch"), HasSubstr("rwsem"), Not(HasSubstr("bpf_"))));
  EXPECT_THAT(report.dump(), Not(HasSubstr("0xffff")));

  const KernelEvidence stored = load_recording(path_).kernel;
  uint64_t highest = 0;
  for (const Stack& stack : stored.stacks) {
    for (const Frame& frame : stack) highest = std::max(highest, frame.offset);
  }
  for (const DataName& name : stored.names)
    highest = std::max({highest, name.field_address, name.object_address});
  for (const LineEvidence& line : stored.lines) {
    for (const Touch& touch : line.touches)
      highest = std::max({highest, line.address, touch.address});
  }
  for (const WaitEvidence& lock : stored.locks) highest = std::max(highest, lock.address);
  EXPECT_GT(int64_t(highest), 0);
}

TEST_F(InKernel, SystemCallsOnSeparateFilesAreNoFinding) {
  const json report = record("own", "0.5");
  EXPECT_GT(report.at("quality").at("kernel_samples"), 100);
  EXPECT_EQ(report.at("kernel").at("observed"), true);
  EXPECT_EQ(report.at("kernel").at("lines"), json::array());
  EXPECT_EQ(report.at("kernel").at("locks"), json::array());
}

}  // namespace
}  // namespace contend::test
