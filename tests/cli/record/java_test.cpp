// Records a JVM with no flag for Contend, and expects Java's names and the exact source lines.
#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "tests/support/jdks.hpp"

namespace contend::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr const char* kJavaSharing = "tests/cli/record/programs/JavaSharing.java";

std::string marked_java_line(const std::string& mark) {
  const std::string text = read_text_file(source_path(kJavaSharing));
  const std::string before = text.substr(0, text.find("; // " + mark));
  return "JavaSharing.java:" + std::to_string(std::ranges::count(before, '\n') + 1);
}

// Returns the first finding with that name, whose busiest access must be at the marked line.
json expect_java_name(const json& report, const std::string& name, const std::string& mark) {
  for (const json& line : report.at("lines")) {
    std::vector<json> accesses;
    std::ranges::copy_if(line.at("accesses"), std::back_inserter(accesses),
                         [&](const json& access) { return access.at("name") == name; });
    if (accesses.empty()) continue;
    const json busiest = std::ranges::max(
        accesses, {}, [](const json& access) { return access.at("samples").get<int>(); });
    if (!mark.empty()) {
      EXPECT_EQ(busiest.at("source"), marked_java_line(mark)) << name;
    }
    return line;
  }
  ADD_FAILURE() << "no finding has " << name;
  return json::object();
}

void expect_java_lines(const json& report) {
  json line = expect_java_name(report, "JavaSharing$Derived.own", "own");
  EXPECT_EQ(line, expect_java_name(report, "JavaSharing$Derived.inherited (from JavaSharing$Base)",
                                   "inherited"));
  EXPECT_THAT(line["advice"].dump(), HasSubstr("-XX:-RestrictContended"));
  EXPECT_THAT(line["classes"].dump(), HasSubstr("mark word"));
  EXPECT_EQ(expect_java_name(report, "JavaSharing$Statics.left", "left"),
            expect_java_name(report, "JavaSharing$Statics.right", "right"));
  EXPECT_EQ(expect_java_name(report, "JavaSharing$Slot.count", "")["separate_objects"], true);
  expect_java_name(report, "JavaSharing$Shared.slots[31] (long[])", "element");
  line = expect_java_name(report, "JavaSharing$Shared.total (AtomicLong.value)", "total");
  EXPECT_THAT(line["subject"].dump(), HasSubstr(marked_java_line("total")));
  EXPECT_THAT(line["advice"].dump(), HasSubstr("LongAdder"));
}

class JavaRecording : public testing::TestWithParam<int> {};

TEST_P(JavaRecording, NamesFieldsLinesFencesAndMonitors) {
  NEEDS_PERF_EVENTS();
  NEEDS_TWO_CPUS();
  NEEDS_JDK(GetParam());
  const TempDir folder;
  ASSERT_EQ(compile_java(folder, kJavaSharing).status, 0);
  const char* flag = GetParam() == 25 ? "-XX:+UseCompactObjectHeaders" : "-XX:+UseG1GC";
  // On a busy machine the threads of some part may not overlap, and then it has no finding.
  json report;
  for (int attempt = 0; attempt < 3 && report["lines"].size() < 5; ++attempt) {
    const Finished recorded = run_contend(
        {"record", "--", java_of(GetParam()), flag, "JavaSharing"}, {.folder = folder.path()});
    ASSERT_EQ(recorded.status, 0) << recorded.err;
    report = json::parse(run_contend({"report", "--json"}, {.folder = folder.path()}).out);
  }
  SCOPED_TRACE(run_contend({"report", "--top", "20"}, {.folder = folder.path()}).out);
  EXPECT_THAT(report.at("quality").at("warnings").dump(), testing::Not(HasSubstr(".map")));
  expect_java_lines(report);

  // The loop was compiled several times, and unrolled.
  std::vector<json> fences;
  std::ranges::copy_if(report.at("fences"), std::back_inserter(fences), [](const json& fence) {
    return fence.at("operation") == "volatile write of JavaSharing$Alone.progress";
  });
  ASSERT_EQ(fences.size(), 1);
  EXPECT_EQ(fences[0].at("source"), marked_java_line("progress"));
  if (report.at("quality").at("locks_observed") == true) {
    EXPECT_THAT(report.at("locks").at(0).at("name").dump(), HasSubstr(", on JavaSharing$Journal"));
  }
}

INSTANTIATE_TEST_SUITE_P(Jdk, JavaRecording, testing::Values(kInstalledJdk, 25));

}  // namespace
}  // namespace contend::test
