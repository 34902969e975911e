// Properties of the explorer on random tests.
#include <algorithm>
#include <bit>

#include "sim/litmus/fewest.hpp"
#include "sim/litmus/herd/parser.hpp"
#include "sim/litmus/shortest.hpp"
#include "tests/sim/litmus/outcomes.hpp"
#include "tests/support/random_litmus.hpp"

namespace contend::sim::litmus {
namespace {

Options plainly(Options options) {
  options.reduce = false;
  return options;
}

void ask_for(Program& program, const Outcome& outcome) {
  program.question.quantifier = Quantifier::Exists;
  for (int index = 0; index < std::ssize(outcome); ++index) {
    program.question.condition.parts.push_back({Proposition::Kind::Equals, index, outcome[index]});
  }
}

TEST(Reduction, FindsWhatAPlainSearchFinds) {
  uint64_t reduced_states = 0;
  uint64_t plain_states = 0;
  for (unsigned seed = 0; seed < test::property_runs(300); ++seed) {
    const std::string text = test::RandomLitmus(seed).racing_threads();
    const Program program = parse_herd(text, "t");
    std::vector<Outcome> stronger;
    for (const Model model : kModels) {
      const Options options{.model = model, .loop_bound = 1};
      const Exploration reduced = explore(program, options);
      const Exploration plain = explore(program, plainly(options));
      ASSERT_EQ(reduced.outcomes, plain.outcomes) << name_of(model) << "\n" << text;
      ASSERT_TRUE(std::ranges::includes(reduced.outcomes, stronger)) << name_of(model) << "\n"
                                                                     << text;
      stronger = reduced.outcomes;
      reduced_states += reduced.states_visited;
      plain_states += plain.states_visited;
    }
  }
  EXPECT_LT(reduced_states * 5, plain_states);
}

// With no bound the machine drops repeated stores and invalidations. No outcome may go with them.
TEST(Reduction, LosesNothingWithoutALoopBound) {
  for (unsigned seed = 0; seed < test::property_runs(300); ++seed) {
    test::RandomLitmus random(seed);
    std::vector<std::vector<std::string>> threads(2);
    for (int step = 0; step < 10; ++step) {
      const std::string load =
          random.one_of({"movl (x),", "movl (y),"}) + random.one_of({"%eax", "%ebx", "%ecx"});
      const std::string store =
          random.one_of({"movl $1,", "movl $1,", "movl $0,", "movntil %esi,"}) +
          random.one_of({"(x)", "(x)", "(y)"});
      const std::string other = random.one_of({"sfence", "lfence", "incl %edx", "lock incl (y)"});
      threads[step % 2].push_back(random.one_of({load, load, store, store, store, other}));
    }
    const std::string text = test::RandomLitmus::text(
        "0:rsi=1; 1:rsi=1", threads, "locations [0:rax; 0:rbx; 0:rcx; 1:rax; 1:rbx; 1:rcx; x]");
    const Program program = parse_herd(text, "t");
    for (const Model model : kModels) {
      ASSERT_EQ(explore(program, {model, kNoLoopBound}).outcomes,
                explore(program, plainly({model})).outcomes)
          << name_of(model) << "\n"
          << text;
    }
  }
}

TEST(Reduction, KeepsAShortestExecution) {
  for (unsigned seed = 0; seed < test::property_runs(100); ++seed) {
    test::RandomLitmus random(seed);
    const std::string text = random.racing_threads(6);
    Program program = parse_herd(text, "t");
    const Options options{.model = kModels[seed % kModels.size()], .loop_bound = 1};
    const auto outcomes = explore(program, options).outcomes;
    if (outcomes.empty()) continue;
    ask_for(program, outcomes[random.below(int(outcomes.size()))]);
    const Machine machine(program, options);
    const auto moves = shortest_execution(machine);
    ASSERT_EQ(moves->size(), shortest_execution(Machine(program, plainly(options)))->size())
        << text;
    State state = machine.initial_state();
    for (const Move& move : *moves) machine.apply(state, move);
    ASSERT_TRUE(is_asked_final_state(machine, state)) << text;
  }
}

TEST(Fix, ForbidsEveryOutcomeThatScLacks) {
  int fixed = 0;
  for (unsigned seed = 0; seed < test::property_runs(300); ++seed) {
    const std::string text = test::RandomLitmus(seed).racing_threads(8);
    Program program = parse_herd(text, "t");
    const Options weak{.model = Model::Weak, .loop_bound = 1, .raises_loop_bound = false};
    std::vector<Outcome> relaxed;
    std::ranges::set_difference(explore(program, weak).outcomes,
                                explore(program, {.model = Model::Sc, .loop_bound = 1}).outcomes,
                                std::back_inserter(relaxed));
    if (relaxed.empty()) continue;
    ask_for(program, relaxed[0]);
    const Fix fix = fewest_fences(program, weak);
    ASSERT_NE(fix.possible, false) << text;
    ASSERT_FALSE(find_asked_outcome(with_fences(program, fix.fences), weak).has_asked_outcome)
        << text;
    ++fixed;
  }
  EXPECT_GT(fixed, 10);
}

TEST(Fewest, MatchesTryingEverySubset) {
  constexpr int kRemedies = 8;
  std::mt19937 random(1);
  for (int run = 0; run < 200; ++run) {
    std::array<unsigned, 3> enough{};
    for (unsigned& set : enough) set = random() % (1U << kRemedies);
    const auto suffices = [&](const Choice& choice) {
      unsigned chosen = 0;
      for (int remedy = 0; remedy < kRemedies; ++remedy)
        chosen |= unsigned(choice[remedy]) << remedy;
      return std::ranges::any_of(enough, [&](unsigned set) { return (set & ~chosen) == 0; });
    };
    const Choice found = *fewest_that_suffice(kRemedies, suffices);
    EXPECT_TRUE(suffices(found));
    const auto size_of = [](unsigned set) { return std::popcount(set); };
    EXPECT_EQ(std::ranges::count(found, true), size_of(std::ranges::min(enough, {}, size_of)));
  }
}

}  // namespace
}  // namespace contend::sim::litmus
