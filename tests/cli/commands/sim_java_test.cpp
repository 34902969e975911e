// `sim lock` and `sim object` as a user runs them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/text.hpp"
#include "render/json.hpp"
#include "render/terminal.hpp"
#include "tests/support/process.hpp"

namespace contend::cli {
namespace {

TEST(SimLock, JsonHasTheWordTheRecordsAndTheMonitor) {
  const auto run =
      test::run_contend({"sim", "lock", "--json", "--biased", "VM:new", "A:enter", "B:enter"});
  const Json steps = Json::parse(run.out)["steps"];
  EXPECT_EQ(steps[0]["objects"][0]["word"], "0x0000000000000005");
  EXPECT_EQ(steps[1]["state"], "biased:A");
  EXPECT_EQ(steps[1]["objects"][0]["fields"][0]["value"], "A");
  EXPECT_EQ(steps[2]["step"], "B:enter");
  EXPECT_EQ(steps[2]["objects"][0]["monitor"]["queue"], Json::array({"B"}));
  EXPECT_EQ(steps[2]["threads"][0]["lock_records"][0]["displaced"], "0x0000000000000001");
  EXPECT_EQ(steps[2]["threads"][1]["status"], "blocked");
  EXPECT_EQ(steps[2]["class"]["revocations"], 1);
}

TEST(SimLock, AnIllegalStepIsAUsageError) {
  const auto run = test::run_contend({"sim", "lock", "VM:new", "A:\x1b[2J"});
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, testing::HasSubstr("step 2"));
  EXPECT_EQ(run.err.find('\x1b'), std::string::npos);
}

TEST(SimJava, OutputFitsTheTerminal) {
  const std::string name(120, 'x');
  for (const test::Words& command : std::vector<test::Words>{
           {"sim", "lock", "--biased",
            "VM:new@0-45 A:sync@0-45 A:enter@30-45 B:sync@0-45 C:hash@45"},
           {"sim", "lock", "--jdk", "25", "--compact-headers", "VM:new@0-9 A:enter@0-9 B:enter@5"},
           {"sim", "object", fmt::format("volatile long a{0}, b{0}, c, d, e, f, g, h, i, j", name)},
           {"sim", "object", "long[2147483647]"}}) {
    const auto run = test::run_contend(command);
    ASSERT_EQ(run.status, 0) << run.err;
    for (const auto line : split(run.out, "\n"))
      EXPECT_LE(display_width(line), kTerminalColumns) << line;
  }
}

TEST(SimObject, TakesTheClassThatItsFileIsNamedAfter) {
  const test::TempDir folder;
  const std::string file = folder.write(
      "Ring.java",
      "\xEF\xBB\xBF"
      "class Ring extends Base {\r\n\tvolatile long tail; // x\r\n}\r\nclass Other {}");
  const auto run = test::run_contend({"sim", "object", file, "class Base { volatile long head; }"});
  EXPECT_THAT(run.out, testing::HasSubstr("Ring: 32 bytes"));
  EXPECT_THAT(run.out, testing::HasSubstr("Base.head and tail share a line in 7 of 8 placements"));
}

TEST(SimObject, JsonListsEveryByte) {
  const auto run =
      test::run_contend({"sim", "object", "--json", "--no-compressed-class-pointers", "byte[3]"});
  const Json layout = Json::parse(run.out);
  int end = 0;
  for (const Json& slot : layout["slots"]) {
    EXPECT_EQ(slot["offset"], end);
    end += slot["size"].get<int>();
  }
  EXPECT_EQ(end, 32);
  EXPECT_EQ(layout["size"], 32);
}

}  // namespace
}  // namespace contend::cli
