#include "tests/sim/litmus/outcomes.hpp"

namespace contend::sim::litmus {
namespace {

Study study_poller(const std::string& poller, const std::string& boss, Options options = {}) {
  options.state_limit = 20'000;
  return study(
      "Java t class Job { boolean over; int turns; } Job job; int data, quit, other;"
      "volatile int sync; thread setup { job = new Job(); boss.start(); poller.start(); }"
      "thread poller { " +
          poller + " int left = 1; } thread boss { " + boss +
          " }"
          "forall poller:left=1",
      "t", {options, true, true});
}

TEST(Hoisting, MakesAPollingLoopEndlessUntilItsFieldIsVolatile) {
  for (const char* poller :
       {"while (quit == 0);", "int n = 0; while (quit == 0) n++;", "while (quit < 1) other = 1;",
        "while (quit == 0) { int copy = data; }", "int q = quit; while (q == 0) q = quit;",
        "int go = 1; while (go == 1) if (quit == 1) go = 0;", "while (quit == 0 && other == 0);",
        "int n = 0; while (quit == 0) { n++; if (n == 3) other = 1; n = 0; }",
        "while (quit == 0) { int n = 0; while (n < 2) n++; }",
        "int n = 0; while (n < 2) { while (quit == 0); n++; }",
        "synchronized (m) { while (quit == 0); }"}) {
    const Study result = study_poller(poller, "data = 1; quit = 1;");
    ASSERT_EQ(result.java->endless.loops.size(), 1U) << poller;
    const EndlessLoop& loop = result.java->endless.loops[0];
    EXPECT_EQ(loop.write.text, "quit = 1") << poller;
    EXPECT_EQ(loop.explanation.steps[0].kind, Step::Kind::Compiler);
    EXPECT_THAT(result.fix->volatiles, ElementsAre("quit")) << poller;
    EXPECT_EQ(result.fix->possible, true) << poller;
  }
}

TEST(Hoisting, IsFoundInALoopThatCountsWithoutEnd) {
  const Study result = study_poller("while (!job.over) job.turns++;", "job.over = true;");
  EXPECT_EQ(result.java->endless.loops.size(), 1U);
  EXPECT_THAT(result.fix->volatiles, ElementsAre("Job.over"));
  EXPECT_EQ(result.fix->possible, std::nullopt);
}

TEST(Hoisting, IsNotBlamedWhereItChangesNothing) {
  for (const char* poller :
       {"while (sync == 0) { int copy = quit; }", "while (quit == 0) LoadLoad;",
        "while (quit == 0) synchronized (m) { }", "while (quit != 2);",
        "int n = 0; while (quit == 0 && n < 20) n++;", "boss.join(); while (quit == 0);",
        "while (sync == 0); while (quit == 0);"}) {
    const EndlessLoops endless = study_poller(poller, "quit = 1; sync = 1;").java->endless;
    EXPECT_THAT(endless.loops, IsEmpty()) << poller;
    EXPECT_FALSE(endless.reached_loop_bound) << poller;
  }
  EXPECT_THAT(study_poller("while (quit == 0);", "quit = 1;", {.compiler_reorders = false})
                  .java->endless.loops,
              IsEmpty());
}

}  // namespace
}  // namespace contend::sim::litmus
