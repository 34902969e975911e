#include "sim/litmus/java/parser.hpp"
#include "tests/sim/litmus/outcomes.hpp"
#include "tests/support/random_litmus.hpp"

namespace contend::sim::litmus {
namespace {

std::vector<std::string> racing_fields(const std::string& body) {
  std::vector<std::string> fields;
  for (const Race& race : find_races(parse_java("Java t\n" + body, "t"), {}).pairs)
    fields.push_back(race.field);
  return fields;
}

Cause cause_on(Model model, const std::string& body) {
  return study("Java t\n" + body, "t", {}).java->asked[size_t(model)];
}

TEST(Java, AHalfBuiltObjectNeedsTheCompilerOrWeak) {
  const Study plain = study_builtin("DCL", {.explain = true, .fix = true});
  EXPECT_THAT(plain.java->asked, ElementsAre(Cause::Compiler, Cause::Compiler, Cause::Hardware));
  EXPECT_EQ(plain.explanation->steps[0].kind, Step::Kind::Compiler);
  EXPECT_THAT(plain.explanation->steps[0].reason,
              HasSubstr("moves `instance = mine` ahead of `Singleton#"));
  EXPECT_NE(plain.explanation->steps[1].kind, Step::Kind::Compiler);
  EXPECT_THAT(plain.fix->volatiles, ElementsAre("instance"));
  const Study fixed = study_builtin("DCL+volatile");
  EXPECT_THAT(fixed.java->asked, testing::Each(Cause::Never));
  EXPECT_THAT(fixed.java->races.pairs, IsEmpty());
}

TEST(Java, VolatileDoesNotSaveAnIncrement) {
  const Study result = study_builtin("lost-update", {.fix = true});
  EXPECT_EQ(observation_of(result), "Sometimes");
  EXPECT_THAT(result.java->races.pairs, IsEmpty());
  EXPECT_EQ(result.fix->possible, false);
}

TEST(Java, OnlyStoreLoadCostsAnInstructionOnX86) {
  const Study result = study("Java t volatile int v; thread a { v = 1; int r = v; }", "t", {});
  std::vector<std::string> lines;
  for (const LoweredLine& line : result.java->listings[0]) {
    lines.push_back(line.inserted ? line.java + ":" + line.x86 : line.java);
  }
  EXPECT_THAT(lines,
              ElementsAre("LoadStore:", "StoreStore:", "v = 1", "StoreLoad:lock addl $0,-64(%rsp)",
                          "r = v", "LoadLoad:", "LoadStore:"));
}

TEST(Java, EachBarrierOrdersItsOwnPair) {
  for (const std::string barrier : kBarrierNames) {
    const auto cause = [&](const char* format) {
      return cause_on(Model::Weak, fmt::format(fmt::runtime(format), barrier));
    };
    EXPECT_EQ(
        cause(
            "int x, y; thread a {{ x = 1; {0}; int r = y; }} thread b {{ y = 1; {0}; int r = x; }}"
            "exists (a:r=0 /\\ b:r=0)") == Cause::Never,
        barrier == "StoreLoad");
    EXPECT_EQ(cause("int x, y; thread a {{ int r = y; {0}(); x = 1; }} thread b {{ int r = x; "
                    "{0}(); y = 1; }}"
                    "exists (a:r=1 /\\ b:r=1)"),
              barrier == "LoadStore" ? Cause::Never : Cause::Compiler);
    EXPECT_EQ(cause("int x, y; thread a {{ x = 1; {0}; y = 1; }} thread b {{ int r = y; LoadLoad; "
                    "int s = x; }}"
                    "exists (b:r=1 /\\ b:s=0)") == Cause::Never,
              barrier == "StoreStore");
  }
}

TEST(Java, TheCompilerKeepsDependencesButMaySwapReadsOfOneField) {
  EXPECT_EQ(
      cause_on(Model::Sc,
               "int x, y; thread a { y = x + 1; } thread b { x = y + 1; } exists (x=2 /\\ y=2)"),
      Cause::Never);
  EXPECT_EQ(cause_on(Model::Tso,
                     "int x; thread a { x = 1; } thread b { int r = x; int s = x; }"
                     "exists (b:r=1 /\\ b:s=0)"),
            Cause::Compiler);
}

TEST(Java, NamesWhatHappensBeforeLeavesUnordered) {
  EXPECT_THAT(racing_fields("int d, f; thread a { d = 1; f = 1; } thread b { if (f == 1) d = 2; }"),
              UnorderedElementsAre("d", "f"));
  EXPECT_THAT(
      racing_fields(
          "int d; volatile int f; thread a { d = 1; f = 1; } thread b { while (f == 0); d = 2; }"),
      IsEmpty());
  EXPECT_THAT(
      racing_fields(
          "int d; volatile int f; thread a { d = 1; f = 1; } thread b { int r = f; d = 2; }"),
      ElementsAre("d"));
  EXPECT_THAT(racing_fields("int d; thread a { synchronized (m) { d = 1; } } thread b { "
                            "synchronized (n) { d = 2; } }"),
              ElementsAre("d"));
  EXPECT_THAT(racing_fields("int d; thread a { int r = d; } thread b { int r = d; }"), IsEmpty());
  EXPECT_THAT(racing_fields("int d, e; thread a { d = 1; b.start(); e = 1; b.join(); d = 3; } "
                            "thread b { d = 2; e = 2; }"),
              ElementsAre("e"));
  EXPECT_THAT(
      racing_fields(
          "int d; volatile int f, g; thread a { d = 1; f = 1; } thread b { if (f == 1) g = 1; }"
          "thread c { if (g == 1) d = 2; }"),
      IsEmpty());
}

TEST(Java, ComputesAsJavaDoes) {
  EXPECT_THAT(
      states_of("Java t class Node { int value = -3; Node next; } Node head; int n = 5;\n"
                "thread a { head = new Node(); head.next = new Node(); head.next.value += 10;\n"
                "  int sum = 0, i = 0; while (i < 3) { sum += n - i; i++; }\n"
                "  boolean both = 1 < n && !(n > 9); boolean either = head == null || n != 5;\n"
                "  int v; if (either) v = 1; else v = head.value + head.next.value;\n"
                "  synchronized (m) { synchronized (m) { --n; } } }\n"
                "locations [a:sum; a:both; a:either; a:v; n; head]"),
      ElementsAre("a:both=1; a:either=0; a:sum=12; a:v=4; [head]=Node#1; [n]=4;"));
}

TEST(Java, JoiningAThreadThatHasNotStartedReturns) {
  EXPECT_THAT(states_of("Java t int x; thread a { b.join(); int r = x; b.start(); } thread b { x = "
                        "1; } exists a:r=0"),
              ElementsAre("a:r=0;"));
}

TEST(Java, ReportsADeadlock) {
  EXPECT_TRUE(study("Java t thread a { synchronized (m) { synchronized (n) {} } }"
                    "thread b { synchronized (n) { synchronized (m) {} } }",
                    "t", {})
                  .exploration.can_deadlock);
  EXPECT_FALSE(study_builtin("DCL").exploration.can_deadlock);
}

TEST(Java, NamesItsErrors) {
  EXPECT_THAT(error_of("Java t\nthread a {\n  x = 1;\n}"),
              HasSubstr("t.litmus:3:3: `x` is not declared"));
  EXPECT_THAT(error_of("Java t\nfinal int x;"), HasSubstr("t.litmus:2:1: expected `int`"));
  EXPECT_THAT(error_of("Java t\nthread a { b.join(); }"),
              HasSubstr("t.litmus:2:12: no thread is `b`"));
  EXPECT_THAT(error_of("Java t class B { int v; } B b;\nthread a { int r = b.v; }"),
              HasSubstr("t.litmus:2:12: `r = $1.v` can follow a null pointer"));
}

std::string random_java_threads(test::RandomLitmus& random) {
  std::string text = "Java t int x, y; volatile int f, g;\n";
  for (const char* thread : {"a", "b"}) {
    text += fmt::format("thread {} {{ int r = 0, s = 0;\n", thread);
    for (int step = 0; step < 3; ++step) {
      const std::string plain = random.one_of({"x++;", "y = 2;", "r = x;", "s = y;"});
      text += random.one_of({"f = 1;", "g = 1;", "r = f;", "s = g;",
                             "synchronized (m) { " + plain + " }",
                             "synchronized (m) { " + plain + " }", "if (f == 1) " + plain, plain});
    }
    text += "}\n";
  }
  return text + "locations [a:r; a:s; b:r; b:s; x; y]";
}

// The guarantee of JLS 17.4.5, on which view_java() relies. It checks the race detector, the
// compiler's rules and the barriers against each other.
TEST(Java, AProgramWithoutARaceIsSequentiallyConsistent) {
  int race_free = 0;
  for (unsigned seed = 0; seed < test::property_runs(150); ++seed) {
    test::RandomLitmus random(seed);
    const std::string text = random_java_threads(random);
    JavaTest java = parse_java(text, "t");
    if (!find_races(java, {}).proves_none()) continue;
    ++race_free;
    Proposition& is_sequential = java.frame.question.condition = {Proposition::Kind::Or};
    for (const Outcome& outcome : explore(lower(java, Model::Sc), {Model::Sc}).outcomes) {
      Proposition& all = is_sequential.parts.emplace_back();
      for (int index = 0; index < std::ssize(outcome); ++index) {
        all.parts.push_back({Proposition::Kind::Equals, index, outcome[index]});
      }
    }
    for (const Model model : kModels)
      ASSERT_FALSE(explain(java, {model})) << name_of(model) << text;
  }
  EXPECT_GT(race_free, 20);
}

}  // namespace
}  // namespace contend::sim::litmus
