#include "tests/sim/litmus/outcomes.hpp"
#include "tests/support/random_litmus.hpp"

namespace contend::sim::litmus {
namespace {

using test::RandomLitmus;

TEST(Explore, BuiltinsHaveTheTextbookAnswers) {
  // Whether the hardware alone gives the asked outcome on sc, tso and weak.
  const std::map<std::string, std::string> expected = {
      {"SB", "-YY"},          {"SB+mfence", "---"},    {"SB+lockadd", "---"},
      {"SB+sfence", "-YY"},   {"SB+lfence", "-YY"},    {"SB+sfence+lfence", "-YY"},
      {"SB+xchg", "---"},     {"MP", "--Y"},           {"MP+sfence", "--Y"},
      {"LB", "---"},          {"IRIW", "--Y"},         {"MP+sfence+lfence", "---"},
      {"WRC", "--Y"},         {"CoRR", "---"},         {"2+2W", "--Y"},
      {"SB+plain", "-YY"},    {"SB+volatile", "---"},  {"MP+plain", "--Y"},
      {"MP+volatile", "---"}, {"lost-update", "YYY"},  {"lost-update+synchronized", "---"},
      {"DCL", "--Y"},         {"DCL+volatile", "---"}, {"start+join", "---"}};
  for (const BuiltinTest& test : builtin_tests()) {
    std::string found;
    for (const Model model : kModels) {
      const Request request{{.model = model, .compiler_reorders = false}, true};
      found += study_builtin(test.name, request).explanation ? 'Y' : '-';
    }
    EXPECT_EQ(found, expected.at(test.name)) << test.name;
  }
}

std::string both_threads(const std::vector<std::string>& code, const std::string& question) {
  return RandomLitmus::text("0:rbx=1; 1:rbx=2", {code, code}, question);
}

TEST(Explore, OnlyLockMakesAnUpdateAtomic) {
  for (const Model model : kModels) {
    EXPECT_THAT(states_of(both_threads({"incl (x)"}, "exists x=1"), {model}),
                ElementsAre("[x]=1;", "[x]=2;"));
    EXPECT_THAT(states_of(both_threads({"lock incl (x)"}, "exists x=1"), {model}),
                ElementsAre("[x]=2;"));
    EXPECT_THAT(states_of(both_threads({"addl %ebx,(x)"}, "exists x=1"), {model}),
                ElementsAre("[x]=1;", "[x]=2;", "[x]=3;"));
    EXPECT_THAT(
        states_of(both_threads({"lock xaddl %ebx,(x)"}, "locations [0:rbx; 1:rbx; x]"), {model}),
        ElementsAre("0:rbx=0; 1:rbx=1; [x]=3;", "0:rbx=2; 1:rbx=0; [x]=3;"));
    EXPECT_THAT(
        states_of(both_threads({"lock cmpxchgl %ebx,(x)"}, "locations [0:rax; 1:rax; x]"), {model}),
        ElementsAre("0:rax=0; 1:rax=1; [x]=1;", "0:rax=2; 1:rax=0; [x]=2;"));
  }
}

TEST(Explore, FilterDropsStatesAndIsNotShown) {
  EXPECT_THAT(states_of(RandomLitmus::text(
                  "", {{"movl $1,(x)", "movl $1,(y)"}, {"movl (y),%eax", "movl (x),%ebx"}},
                  "filter 1:rax=1\nexists 1:rbx=0")),
              ElementsAre("1:rbx=1;"));
}

TEST(Explore, ALoadTakesEachByteFromItsYoungestStore) {
  EXPECT_THAT(states_of(RandomLitmus::text(
                  "", {{"movw $0x101,(x)", "movb $2,(x)", "movl (x),%eax"}, {"movb $1,2(x)"}},
                  "locations [0:rax]")),
              ElementsAre("0:rax=258;", "0:rax=65794;"));
}

TEST(Explore, ANonTemporalStoreNeedsSfence) {
  const auto outcomes = [](const char* between) {
    return states_of(RandomLitmus::text(
        "0:rbx=1",
        {{"movntil %ebx,(x)", between, "movl $1,(y)"}, {"movl (y),%eax", "movl (x),%ebx"}},
        "filter 1:rax=1 exists 1:rbx=0"));
  };
  EXPECT_THAT(outcomes("nop"), ElementsAre("1:rbx=0;", "1:rbx=1;"));
  EXPECT_THAT(outcomes("sfence"), ElementsAre("1:rbx=1;"));
}

TEST(Explore, ASpinLockNeedsNoBound) {
  const std::string text =
      both_threads({"spin: movl $1,%eax", "xchgl %eax,(held)", "testl %eax,%eax", "jnz spin",
                    "incl (x)", "movl $0,(held)"},
                   "forall x=2");
  EXPECT_FALSE(study(text, "t", {{.loop_bound = 0}}).exploration.reached_loop_bound);
  EXPECT_THAT(states_of(text), ElementsAre("[x]=2;"));
  EXPECT_THAT(states_of(text, {Model::Weak}), ElementsAre("[x]=1;", "[x]=2;"));
}

TEST(Explore, ACountingLoopStopsAtTheBound) {
  const std::string text =
      RandomLitmus::text("", {{"again: incl %eax", "cmpl $4,%eax", "jl again"}}, "forall 0:rax=4");
  EXPECT_THAT(states_of(text, {.loop_bound = 3, .raises_loop_bound = false}),
              ElementsAre("0:rax=4;"));
  const Exploration cut =
      study(text, "t", {{.loop_bound = 2, .raises_loop_bound = false}}).exploration;
  EXPECT_TRUE(cut.reached_loop_bound);
  EXPECT_THAT(cut.outcomes, IsEmpty());
}

TEST(Explore, SaysWhenNoExecutionEnds) {
  const Exploration found = study("X86 a\n{}\nP0;\nL: JMP L;\nexists x=0", "t", {}).exploration;
  EXPECT_THAT(found.outcomes, IsEmpty());
}

TEST(Explore, StopsAtTheStateLimit) {
  EXPECT_THAT(error_of(find_builtin_test("IRIW")->text, {.state_limit = 10}),
              HasSubstr("stopped at the limit of 10 states"));
}

TEST(Explain, ShowsTheBuffersOfAShortestExecution) {
  const Explanation found = *study_builtin("SB", {.explain = true}).explanation;
  EXPECT_EQ(found.outcome, "0:rax=0; 1:rax=0;");
  ASSERT_EQ(found.steps.size(), 6U);
  const Step& first = found.steps[0];
  ASSERT_EQ(first.after.cores[first.thread].buffer.size(), 1U);
  EXPECT_EQ(first.after.cores[first.thread].buffer[0].value, "1");
  EXPECT_EQ(first.after.memory[0].value, "0");
  EXPECT_EQ(found.steps.back().after.memory[0].value, "1");
}

TEST(Explain, FindsACounterexampleToForall) {
  EXPECT_EQ(
      study(both_threads({"incl (x)"}, "forall x=2"), "t", {.explain = true}).explanation->outcome,
      "[x]=1;");
}

std::vector<std::string> fences_for(const std::string& name, Model model) {
  const Study result = study_builtin(name, {{model}, false, true});
  if (result.fix->possible != true) return {"impossible"};
  std::vector<std::string> fences;
  for (const FenceSite& site : result.fix->fences) {
    fences.push_back(fmt::format("P{} {} {}", site.thread, fence_name(site.fence), site.before));
  }
  return fences;
}

TEST(Fix, ChoosesTheFewestAndWeakestFences) {
  EXPECT_THAT(fences_for("SB", Model::Tso), ElementsAre("P0 mfence 1", "P1 mfence 1"));
  EXPECT_THAT(fences_for("MP", Model::Tso), IsEmpty());
  EXPECT_THAT(fences_for("MP", Model::Weak), ElementsAre("P0 sfence 1", "P1 lfence 1"));
  EXPECT_THAT(fences_for("MP+sfence", Model::Weak), ElementsAre("P1 lfence 1"));
  EXPECT_THAT(fences_for("IRIW", Model::Weak), ElementsAre("P2 lfence 1", "P3 lfence 1"));
  EXPECT_EQ(study(both_threads({"incl (x)"}, "exists x=1"), "t", {.fix = true}).fix->possible,
            false);
}

}  // namespace
}  // namespace contend::sim::litmus
