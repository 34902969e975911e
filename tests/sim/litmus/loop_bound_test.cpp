// What a search may claim when loops go past the bound.
#include "tests/sim/litmus/outcomes.hpp"
#include "tests/support/random_litmus.hpp"

namespace contend::sim::litmus {
namespace {

using test::RandomLitmus;

Study study_in_full(const std::string& text, const Options& options = {}) {
  return study(text, "t", {options, true, true});
}

TEST(LoopBound, IsRaisedToFindALateRace) {
  const Study result = study_in_full(
      "Java t int n; thread slow { int k = 300; while (k > 0) k--; n++; } thread quick { n++; }"
      "exists n=1");
  EXPECT_FALSE(result.exploration.reached_loop_bound);
  EXPECT_THAT(result.java->asked, testing::Each(Cause::Hardware));
  EXPECT_EQ(result.java->races.pairs.size(), 3U);
  EXPECT_EQ(result.explanation->outcome, "[n]=1;");
  EXPECT_EQ(result.fix->possible, false);
}

TEST(LoopBound, IsRaisedToFindOneOfEndlesslyManyOutcomes) {
  const Study result = study_in_full(RandomLitmus::text(
      "", {{"L: incl %eax", "cmpl $0,(go)", "je L"}, {"movl $1,(go)"}}, "exists 0:rax=25"));
  EXPECT_TRUE(result.exploration.reached_loop_bound);
  EXPECT_EQ(result.answer().ok, true);
  EXPECT_EQ(result.explanation->outcome, "0:rax=25;");
}

TEST(LoopBound, LeavesEveryQuantifierUnknown) {
  for (const Model model : kModels) {
    for (const char* question : {"exists 0:rax=-1", "~exists 0:rax=-1", "forall ~0:rax=-1"}) {
      const Study result = study_in_full(
          RandomLitmus::text("", {{"L: incl %eax", "cmpl $0,(go)", "je L"}, {"movl $1,(go)"}},
                             question),
          {.model = model, .state_limit = 1000});
      EXPECT_EQ(result.answer().ok, std::nullopt) << question;
      EXPECT_EQ(observation_of(result), "Unknown") << question;
      EXPECT_EQ(result.fix->possible, std::nullopt) << question;
    }
  }
}

TEST(LoopBound, AFixCoversTheExecutionsPastTheBound) {
  const std::string text =
      RandomLitmus::text("",
                         {{"L: incl %ecx", "cmpl $20,%ecx", "jl L", "movl $1,(a)", "movl (b),%eax"},
                          {"movl $1,(b)", "movl (a),%eax"}},
                         "exists (0:rax=0 /\\ 1:rax=0)");
  const Fix fix = *study_in_full(text).fix;
  EXPECT_EQ(fix.possible, true);
  EXPECT_EQ(fix.fences.size(), 2U);
  EXPECT_EQ(study_in_full(text, {.raises_loop_bound = false}).fix->possible, std::nullopt);
}

TEST(LoopBound, LoopsThatAddNothingNewAreProven) {
  for (const std::string wait :
       {"while (!ready);", "int spins = 0; while (!ready) spins++;", "while (!ready) waiting = 1;",
        "while (ready + 1 < 2);", "while (!ready) { busy = 1; busy = 0; }",
        "int seen = 0; while (seen == 0) synchronized (m) { seen = ready; }"}) {
    for (const bool raises : {true, false}) {
      const Study result = study_in_full(
          "Java t int data, waiting; volatile int ready, busy;"
          "thread writer { int b = busy; data = 7; synchronized (m) { ready = 1; } }"
          "thread reader { " +
              wait + " int r = data; } forall reader:r=7",
          {.raises_loop_bound = raises});
      EXPECT_THAT(result.java->asked, testing::Each(Cause::Never)) << wait;
      EXPECT_TRUE(result.java->races.proves_none()) << wait;
      EXPECT_EQ(result.fix->possible, true) << wait;
    }
  }
}

TEST(LoopBound, ASpinLockIsProvenOnWeak) {
  const std::vector<std::string> code = {"L: movl $1,%eax", "xchgl %eax,(held)", "testl %eax,%eax",
                                         "jnz L",           "incl (x)",          "sfence",
                                         "movl $0,(held)"};
  EXPECT_EQ(observation_of(
                study(RandomLitmus::text("", {code, code}, "forall x=2"), "t", {{Model::Weak}})),
            "Always");
}

}  // namespace
}  // namespace contend::sim::litmus
