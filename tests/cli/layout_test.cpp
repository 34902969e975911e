#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/process.hpp"

namespace contend::test {
namespace {

using testing::HasSubstr;

std::string build_layout_types(const TempDir& folder, Words compiler) {
  compiler.push_back("-w");
  return compile(folder, source_path("tests/cli/programs/layout_types.cpp"), compiler);
}

class LayoutOfBuild : public testing::TestWithParam<Words> {};

TEST_P(LayoutOfBuild, AgreesWithTheCompiler) {
  const TempDir folder;
  const std::string program = build_layout_types(folder, GetParam());
  std::istringstream facts(run({program}).out);
  std::map<std::string, nlohmann::json> layouts;
  int checked = 0;
  std::string type;
  std::string name;
  for (uint64_t first = 0, second = 0; facts >> type >> name >> first >> second; checked++) {
    SCOPED_TRACE(::testing::Message() << type << " " << name);
    if (name == "type") {
      layouts[type] = nlohmann::json::parse(run_contend({"layout", "--json", program, type}).out);
      EXPECT_EQ(layouts[type]["size"], first);
      EXPECT_EQ(layouts[type]["alignment"], second);
      continue;
    }
    const auto& fields = layouts[type]["fields"];
    const auto field = std::find_if(fields.begin(), fields.end(),
                                    [&](const auto& each) { return each["name"] == name; });
    ASSERT_NE(field, fields.end());
    const bool in_bits = field->contains("bit_size");
    EXPECT_EQ((*field)[in_bits ? "bit_offset" : "offset"], first);
    EXPECT_EQ((*field)[in_bits ? "bit_size" : "size"], second);
  }
  EXPECT_EQ(checked, 31);
}

INSTANTIATE_TEST_SUITE_P(Compilers, LayoutOfBuild,
                         testing::Values(Words{"g++", "-g"}, Words{"g++", "-O2", "-gdwarf-4"},
                                         Words{"clang++", "-g"},
                                         Words{"clang++", "-O2", "-gdwarf-4"}));

class LayoutCommand : public testing::Test {
 protected:
  Finished layout(Words arguments) const {
    arguments.insert(arguments.begin(), {"layout", program_});
    return run_contend(arguments);
  }
  int gate(const std::string& type, const std::string& fields, const std::string& line = "64") {
    return layout({type, "--apart", fields, "--line-size", line}).status;
  }

  TempDir folder_;
  std::string program_ = build_layout_types(folder_, {"g++", "-g"});
};

TEST_F(LayoutCommand, ChecksEveryBaseThatTheAlignmentAllows) {
  EXPECT_EQ(gate("Spaced", "hits,misses"), 0);
  EXPECT_EQ(gate("Spaced", "hits,misses", "128"), 3);
  EXPECT_EQ(gate("Spaced", "hits, misses,late"), 3);
  EXPECT_EQ(gate("Wide", "name,count"), 3);
  EXPECT_EQ(gate("Aligned", "name,count"), 0);
  EXPECT_EQ(gate("Aligned", "name,count", "128"), 3);
  EXPECT_EQ(gate("Derived", "Base::id,nested.flag"), 3);
  EXPECT_EQ(gate("Diamond", "own,weight"), 4);
  EXPECT_THAT(layout({"Wide", "--apart", "name,count"}).out, HasSubstr("7 of the 8 places"));
}

TEST_F(LayoutCommand, CatchesLineSizedSlotsOnAnUnalignedBase) {
  EXPECT_EQ(gate("Pool", "slots"), 3);
  EXPECT_EQ(gate("Pool", "slots[0],slots[1]"), 3);
  EXPECT_EQ(gate("Pool", "slots[].value"), 0);
  EXPECT_EQ(gate("Pool", "good"), 0);
  EXPECT_EQ(gate("Pool", "good[],size", "128"), 3);
  EXPECT_EQ(gate("global_slots", "global_slots[]"), 3);
  EXPECT_EQ(gate("GoodSlot", "value"), 0);
  EXPECT_EQ(gate("Other", "weight"), 3);
  EXPECT_THAT(layout({"Pool"}).out, HasSubstr("The elements of slots are 64 bytes each"));
  EXPECT_THAT(layout({"Slot"}).out, HasSubstr("aligned to only 8"));
}

TEST_F(LayoutCommand, TakesATypeAsPeopleWriteIt) {
  for (const char* name : {"app::Ring<unsigned long, 3>", "Ring<long unsigned int,3UL>",
                           "struct app::Ring", "layout_types.cpp:app::Ring"}) {
    EXPECT_THAT(layout({name}).out, HasSubstr("64 bytes, aligned to 32")) << name;
  }
}

TEST_F(LayoutCommand, SaysWhatIsWrong) {
  EXPECT_THAT(layout({"slot"}).err, HasSubstr("Similar names: GoodSlot, Slot"));
  EXPECT_EQ(layout({"slot"}).status, 1);
  EXPECT_THAT(layout({"Pool", "--apart", "size,sise"}).err, HasSubstr("no field 'sise'"));
  EXPECT_THAT(layout({"Pool", "--apart", "size,slots[4]"}).err, HasSubstr("has 4 elements"));
  EXPECT_EQ(gate("Pool", ","), 2);
  EXPECT_THAT(run_contend({"layout", folder_.write("notes", "text"), "A"}).err, HasSubstr("ELF"));
  ASSERT_EQ(run({"strip", program_}).status, 0);
  EXPECT_THAT(layout({"Pool"}).err, HasSubstr("-g"));
}

}  // namespace
}  // namespace contend::test
