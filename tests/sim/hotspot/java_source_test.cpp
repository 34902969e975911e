#include "sim/hotspot/java_source.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"

namespace contend::sim::hotspot {
namespace {

std::vector<std::string> fields_in(const std::string& source, const std::string& name = "") {
  std::vector<std::string> fields;
  for (const JavaClass& declared : lineage_of(parse_java_classes(source, "A.java"), name)) {
    for (const JavaField& field : declared.fields) fields.push_back(field.type + " " + field.name);
  }
  return fields;
}

TEST(JavaSource, FindsInstanceFieldsAmongEverythingElse) {
  const std::string source = R"java(
    package a.b;
    import static java.util.Objects.*;
    /** long inComment; */
    @SuppressWarnings({"a", "}"})
    public final class Queue<T extends Comparable<T>> implements Iterable<T> {
      static final long serialVersionUID = 1L;  // int inComment;
      private final Map<String, List<? extends T>> index = new java.util.HashMap<A, B>(), spare;
      volatile long head = 1 < 2 ? '}' : 0, tail, history[] = {1, 2};
      Supplier<Object> make = Object::new;
      String text = """
          "; int inText; """;
      Runnable task = () -> { int inLambda; };
      static { int inInitialiser; }
      enum Mode { ON, OFF; int inEnum; }
      @interface Note { int value() default 1; }
      Queue(int inConstructor) throws Exception { super(); }
      <U> U convert(@Note(1) T from) { return null; }
      native int[] peek();
      boolean open = Sets.<A, B>of().isEmpty();
    })java";
  EXPECT_THAT(fields_in(source),
              testing::ElementsAre("Map<String,List<? extends T>> index",
                                   "Map<String,List<? extends T>> spare", "long head", "long tail",
                                   "long[] history", "Supplier<Object> make", "String text",
                                   "Runnable task", "boolean open"));
}

TEST(JavaSource, KnowsRecordsAndNestedClasses) {
  const std::string source = R"java(
    class Base { int top; }
    class Outer {
      static class Base<T> { int nested; }
      class Inner extends Base<String> { byte own; }
      record Point(long x, int... rest) { Point { } }
    })java";
  EXPECT_THAT(fields_in(source, "Inner"),
              testing::ElementsAre("int nested", "byte own", "Outer this$0"));
  EXPECT_THAT(fields_in(source, "Outer.Point"), testing::ElementsAre("long x", "int[] rest"));
}

TEST(JavaSource, ANoBreakSpaceIsASpace) {
  EXPECT_THAT(fields_in("volatile\u00a0long gr\u00f6\u00dfe"),
              testing::ElementsAre("long gr\u00f6\u00dfe"));
}

TEST(JavaSource, ReadsArrays) {
  EXPECT_EQ(parse_java_array(" new long[ 16 ]")->length, 16U);
  EXPECT_EQ(parse_java_array("int[4][]")->element_type, "int[]");
  EXPECT_FALSE(parse_java_array("long values[]"));
  EXPECT_FALSE(parse_java_array("long[] values"));
  for (const char* bad : {"long[]", "long[-1]", "long[2147483648]", "int[2][3]", "bool[1]"}) {
    EXPECT_THROW(parse_java_array(bad), Error) << bad;
  }
}

TEST(JavaSource, SaysWhatIsWrongAndWhere) {
  const std::pair<std::string, const char*> cases[] = {
      {"int a;\r\nbool b;", "A.java, line 2: bool is not a Java type"},
      {"long a, int b", "before 'int'"},
      {"long", "expected a field's name"},
      {"int a; long a", "two fields named a"},
      {"class A { int a;", "at the end"},
      {"class A { void f() { }", "at the end"},
      {"/* int a;", "never closed"},
      {std::string("i\0n\0t\0", 6), "not UTF-8"},
      {"class A extends Thread { }", "extends Thread, whose fields are unknown"},
      {"class A extends B { } class B extends A { }", "inherits from itself"},
      {"static int a;", "no instance field"}};
  for (const auto& [source, complaint] : cases) {
    EXPECT_THAT([text = source] { fields_in(text); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(complaint)));
  }
}

}  // namespace
}  // namespace contend::sim::hotspot
