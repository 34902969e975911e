// Object layouts, against the JVM on the PATH and against counted examples of sharing.
#include "sim/hotspot/object_layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

#include "base/text.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::sim::hotspot {
namespace {

constexpr int kRandomClasses = 300;
const std::pair<const char*, const char*> kJavaTypes[] = {
    {"boolean", "[Z"}, {"byte", "[B"},   {"char", "[C"},
    {"short", "[S"},   {"int", "[I"},    {"float", "[F"},
    {"long", "[J"},    {"double", "[D"}, {"Object", "[Ljava.lang.Object;"},
    {"int[]", "[[I"}};

// Classes C0, C1, ..., most of which extend a recent one.
std::string random_classes() {
  std::mt19937 random(1);
  const char* const annotations[] = {"@Contended ", "@Contended(\"a\") ", "@Contended(\"b\") "};
  std::string source = "import jdk.internal.vm.annotation.Contended;\n";
  for (int index = 0, fields = 0; index < kRandomClasses; ++index) {
    const bool padded = random() % 8 == 0;
    source += fmt::format("{}class C{}", random() % 20 == 0 ? "@Contended " : "", index);
    if (index > 3 && random() % 3 != 0)
      source += fmt::format(" extends C{}", index - 1 - random() % 3);
    source += " {";
    for (auto left = random() % 6; left != 0; --left) {
      source +=
          fmt::format(" {}{} f{};", padded && random() % 2 == 0 ? annotations[random() % 3] : "",
                      kJavaTypes[random() % std::size(kJavaTypes)].first, fields++);
    }
    source += " }\n";
  }
  return source;
}

// In the form that programs/Offsets.java prints.
std::string offsets_line(const ObjectLayout& layout) {
  std::string line = fmt::format("size={}", layout.size);
  for (const Slot& slot : layout.slots) {
    if (slot.kind != Slot::Kind::Field && slot.kind != Slot::Kind::Elements) continue;
    line += fmt::format(" {}={}", slot.name, slot.offset);
  }
  return line;
}

void expect_jvm_agrees(const test::TempDir& folder, const std::vector<JavaClass>& classes,
                       const LayoutOptions& options) {
  test::Words command = {"java",          "-Xint", "-XX:+UseSerialGC",
                         "-Xlog:disable", "-cp",   folder.path()};
  const std::vector<JavaClass> contended = {{.name = "Any", .contended = true}};
  for (const std::string& flag : lay_out(contended, options).java_flags) command.push_back(flag);
  SCOPED_TRACE(fmt::to_string(fmt::join(command, " ")));
  command.emplace_back("Offsets");
  std::vector<ObjectLayout> layouts;
  for (const JavaClass& declared : classes) {
    command.push_back(declared.name);
    layouts.push_back(lay_out(lineage_of(classes, declared.name), options));
  }
  for (const auto& [type, descriptor] : kJavaTypes) {
    for (const uint64_t length : {1, 2, 5, 100}) {
      command.push_back(fmt::format("{}:{}", descriptor, length));
      layouts.push_back(lay_out(JavaArray{type, length}, options));
    }
  }
  const test::Finished java = test::run(command);
  const std::vector<std::string_view> lines = split(java.out, "\n");
  ASSERT_EQ(lines.size(), layouts.size() + 1) << java.err;
  for (size_t i = 0; i < layouts.size(); ++i) {
    ASSERT_EQ(offsets_line(layouts[i]), lines[i + 1]) << layouts[i].name;
  }
}

TEST(ObjectLayout, AgreesWithTheInstalledJvm) {
  const test::TempDir folder;
  const std::string source = random_classes();
  const test::Finished javac =
      test::run({"javac", "-J-XX:TieredStopAtLevel=1", "--add-exports",
                 "java.base/jdk.internal.vm.annotation=ALL-UNNAMED", "-d", folder.path(),
                 folder.write("Classes.java", source),
                 test::source_path("tests/sim/hotspot/programs/Offsets.java")});
  CONTEND_NEEDS(javac.status != 127, "a JDK");
  ASSERT_EQ(javac.status, 0) << javac.err;
  const std::string version = test::run({"java", "-cp", folder.path(), "Offsets"}).out;
  CONTEND_NEEDS(version == "jdk 17\n" || version == "jdk 25\n", "JDK 17 or 25");
  const JvmOptions jvm{.jdk = version == "jdk 17\n" ? 17 : 25};

  const std::vector<JavaClass> classes = parse_java_classes(source, "Classes.java");
  ASSERT_EQ(classes.size(), size_t{kRandomClasses});
  for (const bool class_pointers : {true, false}) {
    for (const bool oops : {true, false})
      expect_jvm_agrees(folder, classes, {jvm, class_pointers, oops});
  }
  expect_jvm_agrees(folder, classes, {.jvm = jvm, .alignment = 32});
  if (jvm.jdk == 25) expect_jvm_agrees(folder, classes, {{.jdk = 25, .compact_headers = true}});
}

ObjectLayout layout_of(const std::string& source, const LayoutOptions& options = {}) {
  return lay_out(lineage_of(parse_java_classes(source, "the test"), ""), options);
}

int placements_shared(const ObjectLayout& layout, const std::string& first,
                      const std::string& second) {
  for (const SharedLine& pair : layout.sharing) {
    if (layout.slots[pair.first].name == first && layout.slots[pair.second].name == second) {
      return pair.placements;
    }
  }
  return 0;
}

TEST(ObjectLayout, SharingDependsOnWhereTheObjectStarts) {
  const std::string source = "long a, b, c, d, e, f, g, h, i";
  const ObjectLayout layout = layout_of(source);
  EXPECT_EQ(placements_shared(layout, "a", "b"), 7);
  EXPECT_EQ(placements_shared(layout, "a", "h"), 1);
  EXPECT_EQ(placements_shared(layout, "a", "i"), 0);
  EXPECT_EQ(placements_shared(layout, "mark word", "a"), 6);
  EXPECT_EQ(layout.slots.back().with_next_object, 7);
  EXPECT_EQ(layout.slots.back().with_previous_object, 0);

  const ObjectLayout aligned = layout_of(source, {.alignment = 64});
  EXPECT_EQ(placements_shared(aligned, "a", "f"), 1);
  EXPECT_EQ(placements_shared(aligned, "f", "g"), 0);
  EXPECT_EQ(aligned.slots.front().with_previous_object, 0);
}

TEST(ObjectLayout, ContendedFieldsShareOnlyWithTheirGroup) {
  const ObjectLayout layout = layout_of(R"(int cold; @Contended("g") int a, b; @Contended int c)");
  EXPECT_EQ(placements_shared(layout, "a", "b"), 8);
  EXPECT_EQ(placements_shared(layout, "cold", "a"), 0);
  EXPECT_EQ(placements_shared(layout, "b", "c"), 0);
  EXPECT_THAT(layout.java_flags, testing::ElementsAre("-XX:-RestrictContended"));
}

// Read from OpenJDK 25.0.2, which is seldom the JDK on the PATH.
TEST(ObjectLayout, Jdk25KeepsReferencesTogetherAndPacksArrays) {
  const LayoutOptions compact{{.jdk = 25, .compact_headers = true}};
  EXPECT_EQ(offsets_line(
                layout_of("class A { Object a; } class B extends A { int i; Object b; }", compact)),
            "size=24 a=8 b=12 i=16");
  EXPECT_EQ(offsets_line(lay_out(JavaArray{"int", 1}, compact)), "size=16 elements=12");
  EXPECT_EQ(offsets_line(lay_out(JavaArray{"long", 1}, compact)), "size=24 elements=16");
}

}  // namespace
}  // namespace contend::sim::hotspot
