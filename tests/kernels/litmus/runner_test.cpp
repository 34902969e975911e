#include <gmock/gmock.h>

#include "kernels/litmus/thread_code.hpp"
#include "kernels/litmus/verdict.hpp"
#include "sim/litmus/builtin.hpp"
#include "sim/litmus/herd/parser.hpp"
#include "sim/litmus/study.hpp"
#include "tests/support/random_litmus.hpp"
#include "tests/support/tiers.hpp"

namespace contend::kernels::litmus {
namespace {

using test::RandomLitmus;

NativeVerdict run_against_tso(const std::string& text, double seconds = 0) {
  const sim::litmus::Study study = sim::litmus::study(text, "t", {});
  return judge(run_natively(study.program, study.native_options(), seconds), study.program.question,
               study.outcomes_as_written(), !study.exploration.reached_loop_bound);
}

// One instruction of a random size, followed by a look at the flags that x86 defines after it.
void append_random_arithmetic(RandomLitmus& random, std::vector<std::string>& code) {
  const int size = random.below(4);
  const auto reg = [&](int of_size) {
    return random.one_of(
        std::array<std::vector<std::string>, 4>{{{"%al", "%bl", "%sil"},
                                                 {"%ax", "%bx", "%si"},
                                                 {"%eax", "%ebx", "%esi"},
                                                 {"%rax", "%rbx", "%rsi"}}}[of_size]);
  };
  const std::string suffix = std::string(1, "bwlq"[size]) + " ";
  const std::string memory = random.one_of({"(x)", "(%r9)", "-8(%r9,%r10,8)"});
  const std::string to = random.one_of({reg(size), memory});
  const std::string constant = random.one_of({"$0", "$1", "$-1", "$127", "$-128"});
  const std::string condition =
      random.one_of({"o", "b", "e", "be", "s", "l", "le", "ne", "a", "ge"});
  const std::string wide = reg(std::max(size, 1));
  const std::string two =
      random.one_of({"mov", "add", "adc", "sub", "sbb", "and", "or", "xor", "cmp", "test"});
  code.push_back(random.one_of(
      {two + suffix + random.one_of({reg(size), constant}) + "," + to,
       two + suffix + memory + "," + reg(size),
       random.one_of({"inc", "dec", "neg", "not"}) + suffix + to,
       random.one_of({"xchg", "xadd", "cmpxchg"}) + suffix + reg(size) + "," + to,
       random.one_of({"lock add", "lock xadd", "lock cmpxchg"}) + suffix + reg(size) + "," + memory,
       random.one_of({"shl", "shr", "sar"}) + suffix + random.one_of({"$1", "$5", "%cl"}) + "," +
           to,
       random.one_of({"movzbl (x),%eax", "movsbq %bl,%rsi", "movslq (x),%rbx", "movzwq %ax,%rbx"}),
       "lea -3(%rax,%rbx,4)," + wide, "cmov" + condition + " " + memory + "," + wide}));
  const bool shifted = code.back().starts_with("sh") || code.back().starts_with("sar");
  code.push_back("set" + (shifted ? random.one_of({"b", "e", "s"}) : condition) + " %dl");
  if (shifted) code.emplace_back("cmpq %rax,%rbx");
  code.emplace_back("leaq (%rdx,%r8,2),%r8");
}

TEST(NativeLitmus, ComputesAsTheExplorerDoes) {
  for (unsigned seed = 0; seed < test::property_runs(100); ++seed) {
    RandomLitmus random(seed);
    std::vector<std::string> code;
    for (int step = 0; step < 30; ++step) append_random_arithmetic(random, code);
    const auto value = [&] {
      return random.one_of({"0", "-1", "0x7fffffff", "0x8000000000000080", "0x123456789abcdef0"});
    };
    const std::string text = RandomLitmus::text(
        fmt::format(
            "int64_t x={}; int64_t 0:rax={}; int64_t 0:rbx={}; int64_t 0:rsi={}; int64_t 0:r8;"
            "0:rcx=3; 0:r9=x; 0:r10=1",
            value(), value(), value(), value()),
        {code}, "locations [x; 0:rax; 0:rbx; 0:rsi; 0:r8]");
    const NativeVerdict verdict = run_against_tso(text);
    ASSERT_EQ(verdict.rows.size(), 1U) << text;
    ASSERT_EQ(verdict.rows[0].count, kInstances);
  }
}

TEST(NativeLitmus, ShowsNothingThatTsoForbids) {
  for (unsigned seed = 0; seed < test::property_runs(25); ++seed) {
    const std::string text = RandomLitmus(seed).racing_threads();
    ASSERT_EQ(run_against_tso(text, 0.01).forbidden_count, 0U) << text;
  }
  for (const auto& builtin : sim::litmus::builtin_tests()) {
    const NativeVerdict verdict = run_against_tso(builtin.text, 0.02);
    EXPECT_EQ(verdict.forbidden_count, 0U) << builtin.name;
    uint64_t counted = verdict.run.gave_up;
    for (const NativeRow& row : verdict.rows) counted += row.count;
    EXPECT_EQ(counted, verdict.run.executions) << builtin.name;
  }
}

TEST(NativeLitmus, ShowsStoreBufferingThroughTheHalfFences) {
  NEEDS_TWO_CPUS();
  for (const char* name : {"SB", "SB+sfence", "SB+lfence"}) {
    uint64_t seen = 0;
    // A busy machine may keep the two threads apart for a while.
    for (int attempt = 0; attempt < 200 && seen == 0; ++attempt) {
      seen = run_against_tso(sim::litmus::find_builtin_test(name)->text, 0.1).asked_count;
    }
    EXPECT_GT(seen, 0U) << name;
  }
}

TEST(NativeLitmus, LeavesAnEndlessLoop) {
  for (const char* loop : {"forever: jmp forever", "forever: incl (x) ;\n jmp forever"}) {
    const NativeRun run = run_against_tso(RandomLitmus::text("", {{loop}}, "exists x=0")).run;
    EXPECT_EQ(run.gave_up, run.executions);
  }
}

// The explorer refuses these first. The code must be safe without it.
TEST(NativeLitmus, KeepsAComputedAddressInsideTheInstance) {
  for (const char* pointer : {"0", "-8", "0x7ffffffff000", "0x6b3d0006", "0x6b3d0400"}) {
    const sim::litmus::Program program = sim::litmus::parse_herd(
        RandomLitmus::text(fmt::format("int64_t x; 0:rsp={}", pointer), {{"movq $-1,(%rsp)"}}, ""),
        "t");
    Arena arena(1);
    uint64_t* const instance = arena.instance(1, 8);
    ThreadCode(sim::litmus::Machine(program, {}), 0).run(instance, instance + 1, 8, nullptr);
    EXPECT_THAT(std::vector(instance - 1, instance + 2), testing::ElementsAre(0, UINT64_MAX, 0))
        << pointer;
  }
}

TEST(NativeLitmus, TellsNotSeenFromForbidden) {
  const sim::litmus::Question question{.quantifier = sim::litmus::Quantifier::Exists};
  const NativeVerdict verdict = judge({.counts = {{{1}, 5}, {{2}, 3}}}, question, {{0}, {1}}, true);
  EXPECT_THAT(verdict.rows, testing::ElementsAre(testing::FieldsAre(testing::_, true, true, 0),
                                                 testing::FieldsAre(testing::_, true, true, 5),
                                                 testing::FieldsAre(testing::_, false, true, 3)));
  EXPECT_EQ(verdict.forbidden_count, 3U);
}

TEST(NativeLitmus, ASearchThatWasCutShortForbidsNothing) {
  const sim::litmus::Question question{.quantifier = sim::litmus::Quantifier::Exists};
  const NativeVerdict verdict = judge({.counts = {{{2}, 3}}}, question, {}, false);
  EXPECT_THAT(verdict.rows,
              testing::ElementsAre(testing::FieldsAre(testing::_, std::nullopt, true, 3)));
  EXPECT_EQ(verdict.forbidden_count, 0U);
  EXPECT_EQ(verdict.unknown_count, 3U);
  EXPECT_EQ(verdict.asked_is_allowed, std::nullopt);
}

TEST(NativeLitmus, RunsAsManyTurnsAsTheSearchDid) {
  const NativeVerdict verdict = run_against_tso(RandomLitmus::text(
      "", {{"again: incl %eax", "cmpl $30,%eax", "jl again"}}, "exists 0:rax=30"));
  EXPECT_EQ(verdict.asked_count, verdict.run.executions);
}

TEST(LitmusTuner, SpendsMostOfItsTimeOnTheBestSetting) {
  Tuner tuner;
  int on_best = 0;
  for (int batch = 0; batch < 2000; ++batch) {
    const Setting setting = tuner.next();
    const bool is_best =
        setting.stride_bytes == 64 && setting.block == 16 && setting.ticks_per_block == 0;
    on_best += is_best ? 1 : 0;
    tuner.record(is_best ? 100 : 10, 1000);
  }
  EXPECT_GT(on_best, 1400);
  EXPECT_LT(on_best, 1700);
  EXPECT_EQ(tuner.most_used().stride_bytes, 64U);
}

}  // namespace
}  // namespace contend::kernels::litmus
