// Every write in the programs under programs/ says what its name must be.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "symbols/later/evidence_keeper.hpp"
#include "symbols/symbolizer.hpp"
#include "tests/support/process.hpp"
#include "tests/symbols/traced_program.hpp"

namespace contend::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string build_shapes(const TempDir& folder, const std::string& file, const Words& compiler) {
  return compile(folder, source_path("tests/symbols/programs/" + file), compiler);
}

bool is_expected(const TracedWrite& write, const std::string& name) {
  return (" or " + write.label + " or ").find(" or " + name + " or ") != std::string::npos;
}

DataName name_write(Symbolizer& symbolizer, const TracedWrite& write) {
  return symbolizer.name_data(write.image, write.state(), write.address, write.access_ip);
}

// Up to `most_unnamed` writes may have no name. None may have a wrong one.
void expect_right_names(const std::string& program, int most_unnamed = 0) {
  Symbolizer symbolizer;
  const std::vector<TracedWrite> writes = trace_writes(program);
  ASSERT_GE(writes.size(), 14U);
  for (const TracedWrite& write : writes) {
    const DataName name = name_write(symbolizer, write);
    if (name.path.empty() && !write.label.empty() && most_unnamed-- > 0) continue;
    EXPECT_TRUE(is_expected(write, name.path)) << name.path << " is not " << write.label;
    if (!name.path.empty()) {
      EXPECT_LT(write.address - name.field_address, name.field_size) << name.path;
    }
    // Or else the object behind a count would get the count's name.
    if (name.path.ends_with(kReferenceCount)) {
      EXPECT_LE(name.field_size, 8U) << name.path;
    }
  }
  EXPECT_THAT(symbolizer.warnings(), IsEmpty());
}

// Strips and deletes the program. Each write must then get from the debug file and what was kept
// the name that it had with -g.
void expect_the_same_names_later(const std::string& program) {
  std::vector<DataName> wanted;
  {
    Symbolizer with_dwarf;
    for (const TracedWrite& write : trace_writes(program))
      wanted.push_back(name_write(with_dwarf, write));
  }
  const std::string debug = program + ".elsewhere";
  ASSERT_EQ(run({"objcopy", "--only-keep-debug", program, debug}).status, 0);
  ASSERT_EQ(run({"strip", program}).status, 0);
  const std::vector<TracedWrite> writes = trace_writes(program);
  ASSERT_EQ(writes.size(), wanted.size());
  Symbolizer recorder;
  std::vector<KeptPointers> states;
  states.reserve(writes.size());
  for (const TracedWrite& write : writes) {
    states.push_back(recorder.keeper().keep_state(std::make_shared<ProcessImage>(write.image),
                                                  write.state(), write.address, write.access_ip));
  }
  const KeptCode code = recorder.keeper().take();
  std::filesystem::remove(program);

  std::vector<std::unique_ptr<symbols::Module>> modules;
  for (const KeptFile& file : code.files) {
    modules.push_back(std::make_unique<symbols::Module>(
        file, file.path == program ? symbols::ElfFile::open(debug) : nullptr));
  }
  Symbolizer later;
  later.adopt(std::move(modules));
  for (size_t i = 0; i < writes.size(); ++i) {
    const DataName name = later.name_data(symbols::image_of(code.images.at(i)), states[i].view(),
                                          writes[i].address, writes[i].access_ip);
    EXPECT_EQ(name.path, wanted[i].path);
    EXPECT_EQ(name.declarations, wanted[i].declarations) << name.path;
  }
}

struct ShapesBuild {
  std::string name;
  std::string file;
  Words compiler;
  int most_unnamed = 0;
};

void PrintTo(const ShapesBuild& build, std::ostream* out) { *out << build.name; }

class DataNames : public testing::TestWithParam<ShapesBuild> {};

TEST_P(DataNames, AreRight) {
  const TempDir folder;
  const std::string program = build_shapes(folder, GetParam().file, GetParam().compiler);
  expect_right_names(program, GetParam().most_unnamed);
  expect_the_same_names_later(program);
}

INSTANTIATE_TEST_SUITE_P(
    Builds, DataNames,
    testing::ValuesIn(std::vector<ShapesBuild>{
        {"GccO0", "shapes.c", {"gcc", "-g"}},
        {"GccO3Dwarf4", "shapes.c", {"gcc", "-O3", "-gdwarf-4"}},
        {"GccStatic", "shapes.c", {"gcc", "-O2", "-g", "-static"}},
        {"GccLto", "shapes.c", {"gcc", "-O2", "-g", "-flto"}},
        {"GccSplit", "shapes.c", {"gcc", "-O2", "-g", "-gsplit-dwarf"}},
        {"GccCompressed", "shapes.c", {"gcc", "-Os", "-g", "-gz", "-fno-plt"}},
        {"ClangO0", "shapes.c", {"clang", "-g"}},
        {"ClangLld", "shapes.c", {"clang", "-O2", "-g", "-fuse-ld=lld"}},
        {"ClangFixedAddress", "shapes.c", {"clang", "-O1", "-gdwarf-4", "-fno-pie", "-no-pie"}},
        {"GccCpp", "shapes.cpp", {"g++", "-std=c++20", "-O2", "-g"}},
        {"GccCppO0", "shapes.cpp", {"g++", "-std=c++20", "-g", "-fdebug-types-section"}, 1},
        {"ClangCpp", "shapes.cpp", {"clang++", "-std=c++20", "-O2", "-g"}, 1},
        {"Rust", "shapes.rs", {"rustc", "--edition=2021", "-O", "-g"}},
    }));

TEST(DataNames, ComeFromASeparateDebugFileOfTheSameBuildOnly) {
  for (const std::string id : {"sha1", "none"}) {
    const TempDir folder;
    const Words compiler{"gcc", "-O2", "-g", "-Wl,--build-id=" + id};
    const std::string program = build_shapes(folder, "shapes.c", compiler);
    const std::string debug = folder / "separate.dbg";
    ASSERT_EQ(run({"objcopy", "--only-keep-debug", program, debug}).status, 0);
    ASSERT_EQ(run({"objcopy", "-S", "--add-gnu-debuglink=" + debug, program}).status, 0);
    expect_right_names(program);

    const TempDir other;
    std::filesystem::rename(build_shapes(other, "shapes.c", {"gcc", "-g"}), debug);
    Symbolizer symbolizer;
    EXPECT_THAT(name_write(symbolizer, trace_writes(program).at(0)).path, StartsWith("shapes+0x"));
    EXPECT_THAT(symbolizer.warnings(), ElementsAre(HasSubstr("no debug information")));
  }
}

TEST(DataNames, FallBackOnTheSymbolWithoutDwarf) {
  const TempDir folder;
  const auto writes = trace_writes(build_shapes(folder, "shapes.c", {"gcc", "-O2"}));
  Symbolizer symbolizer;
  EXPECT_EQ(name_write(symbolizer, writes.at(0)).path, "partial_sums+136");
  EXPECT_EQ(name_write(symbolizer, writes.at(3)).path, "");
}

TEST(DataNames, ReachIntoTheUsersOwnSharedLibrary) {
  const TempDir folder;
  const std::string header =
      "struct stats { long in, out; }; extern struct stats stats; void bump(void);";
  const std::string library = compile(
      folder,
      folder.write("own.c", header + "struct stats stats; void bump(void) { stats.out++; }"),
      {"clang", "-O2", "-g", "-shared", "-fPIC"});
  const std::string source =
      folder.write("main.c", "#include \"probe.h\"\n" + header +
                                 "int main() { expect(&stats.out, \"\"); bump(); }");
  const auto writes = trace_writes(compile(
      folder, source,
      {"gcc", "-O2", "-I" + source_path("tests/symbols/programs"), "-Wl,--no-as-needed", library}));
  Symbolizer symbolizer;
  const TracedWrite& write = writes.at(0);
  EXPECT_EQ(name_write(symbolizer, write).path, "stats.out");
  const Stack stack =
      symbolizer.describe(write.image, symbolizer.unwind(write.image, write.state()));
  EXPECT_EQ(user_frame(stack)->function, "bump");
}

// Each as "name:line", outermost first.
Words declarations_in(const DataName& name) {
  Words all;
  for (const Declaration& each : name.declarations) {
    EXPECT_THAT(each.place.file, testing::EndsWith("/declared.cpp")) << each.name;
    all.push_back(each.name + ":" + std::to_string(each.place.line));
  }
  return all;
}

TEST(DataNames, SayWhereEachPartIsDeclared) {
  const std::string source = R"(#include "probe.h"
#include <functional>
#include <vector>
struct Meter {
  long packets;
  long bytes;
};
struct Link {
  Meter in;
  Meter out;
} links[2];
SEPARATE void count(Meter* meter, long) { meter->bytes++; }
SEPARATE void call(std::function<void()>* work, long) { (*work)(); }
int main() {
  expect(&links[1].in.bytes, ""), RUN(count, &links[1].in, 0);
  Meter* meter = (Meter*)untyped(new Meter());
  expect(&meter->bytes, ""), RUN(count, meter, 0);
  std::vector<long> totals(4);
  void* work = new std::function<void()>([&totals] { totals[2]++; });
  expect(&totals[2], ""), RUN(call, work, 0);
})";
  for (const std::string compiler : {"g++", "clang++"}) {
    SCOPED_TRACE(compiler);
    const TempDir folder;
    const auto writes = trace_writes(
        compile(folder, folder.write("declared.cpp", source),
                {compiler, "-O2", "-g", "-I" + source_path("tests/symbols/programs")}));
    Symbolizer symbolizer;
    const DataName global = name_write(symbolizer, writes.at(0));
    ASSERT_THAT(declarations_in(global),
                ElementsAre("links:11", "Link:8", "Link::in:9", "Meter::bytes:6"));
    EXPECT_EQ(global.declarations[0].field_offset, 40U);
    EXPECT_EQ(global.declarations[2].next_member, "Link::out");
    EXPECT_THAT(declarations_in(name_write(symbolizer, writes.at(1))),
                ElementsAre("Meter:4", "Meter::bytes:6"));
    EXPECT_THAT(declarations_in(name_write(symbolizer, writes.at(2))), ElementsAre("totals:18"));
  }
}

class NamedShapes : public testing::Test {
 protected:
  const TracedWrite& write_of(const std::string& label) const {
    return *std::ranges::find(writes_, label, &TracedWrite::label);
  }

  TempDir folder_;
  std::vector<TracedWrite> writes_ =
      trace_writes(build_shapes(folder_, "shapes.c", {"gcc", "-O2", "-g"}));
  Symbolizer symbolizer_;
};

TEST_F(NamedShapes, DescribeTheObjectAndTheElement) {
  const TracedWrite& global = writes_.at(0);
  const DataName name = name_write(symbolizer_, global);
  EXPECT_EQ(name.field, "partial_sums[][].total");
  EXPECT_EQ(name.type, "slot[2][3]");
  EXPECT_EQ(name.storage, Storage::Global);
  EXPECT_EQ(name.object_address, global.address - 136);
  EXPECT_EQ(name.object_size, 144U);

  const TracedWrite& element = write_of("slot::total");
  EXPECT_EQ(name_write(symbolizer_, element).element_address, element.address - 16);
  EXPECT_EQ(name_write(symbolizer_, element).element_size, 24U);
  EXPECT_THAT(name_write(symbolizer_, element).object_address,
              testing::AnyOf(0, element.address - 136));
}

TEST_F(NamedShapes, NameALockFromInsideTheCLibraryWithoutAnInstruction) {
  const TracedWrite& write = write_of("queue_t::lock");
  const DataName name = symbolizer_.name_data(write.image, write.state(), write.address);
  EXPECT_EQ(name.path, "queue_t::lock");
  EXPECT_THAT(name.field_types, Contains("pthread_mutex_t"));
}

// As for a hardware sample, or a perf.data file without stacks.
TEST_F(NamedShapes, NeedOnlyTheInstruction) {
  int named = 0;
  for (const TracedWrite& write : writes_) {
    ThreadState bare;
    bare.registers.set(Registers::kInstructionPointer, write.access_ip);
    const DataName name = symbolizer_.name_data(write.image, bare, write.address, write.access_ip);
    named += int(!name.path.empty() && is_expected(write, name.path));
    // With less to go on, a name may only be less specific.
    EXPECT_TRUE(is_expected(write, name.path) || name.path.empty() || name.path == "place[]" ||
                name.path == "*place")
        << name.path << " is not " << write.label;
  }
  EXPECT_GE(named, 15);
}

TEST_F(NamedShapes, SurviveDamagedDebugInformation) {
  const std::string program = folder_ / "shapes";
  const std::string intact = folder_ / "intact";
  std::filesystem::copy_file(program, intact);
  const auto size = std::filesystem::file_size(program);
  std::mt19937 random(1);
  for (int round = 0; round < 60; round++) {
    std::fstream file(program, std::ios::in | std::ios::out | std::ios::binary);
    file << std::ifstream(intact).rdbuf();
    for (int i = 0; i < 20; i++)
      file.seekp(long(size / 2 + random() % (size / 2))).put(char(random()));
    file.close();
    Symbolizer symbolizer;
    for (const TracedWrite& write : writes_) {
      name_write(symbolizer, write);
      EXPECT_FALSE(
          symbolizer.describe(write.image, symbolizer.unwind(write.image, write.state())).empty());
    }
  }
}

}  // namespace
}  // namespace contend::test
