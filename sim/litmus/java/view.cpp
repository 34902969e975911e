#include "sim/litmus/java/view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/litmus/fewest.hpp"
#include "sim/litmus/java/compiler.hpp"

namespace contend::sim::litmus {
namespace {

constexpr size_t kMaxCompilations = 100'000;

struct CompiledExploration : Exploration {
  std::vector<Outcome> as_written;  // the outcomes that need no help from the compiler
};

// Every program that the compiler may make of a test, the one as written first.
class Compilations {
 public:
  Compilations(const JavaTest& test, const Options& options)
      : test_(test), model_(options.model), loop_bound_(options.loop_bound) {
    for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
      choices_.push_back(options.compiler_reorders
                             ? legal_reorderings(test, thread)
                             : std::vector(1, Reordering{written_order(test.threads[thread])}));
      count_ *= choices_.back().size();
      if (count_ <= kMaxCompilations) continue;
      throw Error(test.frame.file,
                  fmt::format("the compiler has over {} ways to order it", kMaxCompilations),
                  "Use fewer plain accesses in a row, or give --no-compiler.");
    }
  }

  size_t size() const { return count_; }

  const Reordering& reordering(size_t number, int thread) const {
    for (int earlier = 0; earlier < thread; ++earlier) number /= choices_[earlier].size();
    return choices_[thread][number % choices_[thread].size()];
  }

  size_t swaps(size_t number) const {
    size_t total = 0;
    for (int thread = 0; thread < std::ssize(choices_); ++thread) {
      total += reordering(number, thread).swaps.size();
    }
    return total;
  }

  Program program(size_t number) const {
    Program compiled = test_.frame;
    for (int thread = 0; thread < std::ssize(choices_); ++thread) {
      compiled.threads[thread].code =
          lower_thread(test_, thread, reordering(number, thread).order, model_);
    }
    return compiled;
  }

  // The one with the fewest swaps among those that reach the asked outcome.
  std::optional<size_t> simplest_that_reaches(const Options& options) const {
    std::vector<std::pair<size_t, size_t>> by_swaps;
    by_swaps.reserve(count_);
    for (size_t number = 0; number < count_; ++number) by_swaps.emplace_back(swaps(number), number);
    std::ranges::sort(by_swaps);
    for (const auto& [count, number] : by_swaps) {
      if (find_asked_outcome(program(number), options).has_asked_outcome) return number;
    }
    return std::nullopt;
  }

  // Stops at the first that reaches the asked outcome.
  Exploration find_asked(const Options& options) const {
    Exploration all;
    for (size_t number = 0; number < count_; ++number) {
      Exploration one = find_asked_outcome(program(number), options);
      if (one.has_asked_outcome) return one;
      all.merge(one);
      // Each has the limit to itself within the loop bound. Further tries have to stay cheap.
      if (options.loop_bound != loop_bound_) check_limit(all, options);
    }
    return all;
  }

  CompiledExploration explore_all(const Options& options) const {
    CompiledExploration all;
    for (size_t number = 0; number < count_; ++number) {
      all.merge(explore(program(number), options));
      if (number == 0) all.as_written = all.outcomes;
      check_limit(all, options);
    }
    return all;
  }

 private:
  void check_limit(const Exploration& all, const Options& options) const {
    if (all.states_visited > options.state_limit) throw state_limit_error(test_.frame, options);
  }

  const JavaTest& test_;
  Model model_;
  int loop_bound_;
  std::vector<std::vector<Reordering>> choices_;
  size_t count_ = 1;
};

Cause cause_of_asked(const CompiledExploration& found, const Question& question) {
  const auto is_asked = [&](const Outcome& outcome) { return question.asks_for(outcome); };
  if (std::ranges::any_of(found.as_written, is_asked)) return Cause::Hardware;
  if (found.has_asked_outcome) return Cause::Compiler;
  return found.reached_loop_bound ? Cause::Unknown : Cause::Never;
}

}  // namespace

JavaView view_java(const JavaTest& test, const Options& options) {
  JavaView view{.races = find_races(test, options)};
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    view.listings.push_back(lowered_listing(test, thread));
  }
  Options on_model = options;
  // Without a race, nothing that a compiler may do shows (JLS 17.4.5), so none of it is tried.
  on_model.compiler_reorders &= !view.races.proves_none();
  if (on_model.compiler_reorders) view.endless = find_endless_loops(test, options);
  std::map<Outcome, std::array<Cause, kModels.size()>> causes;
  for (const Model model : kModels) {
    on_model.model = model;
    const Compilations compilations(test, on_model);
    const CompiledExploration found = explore_past_loop_bound(
        on_model, [&](const Options& tried) { return compilations.explore_all(tried); });
    const auto column = size_t(model);
    for (const Outcome& outcome : found.outcomes) causes[outcome][column] = Cause::Compiler;
    for (const Outcome& outcome : found.as_written) causes[outcome][column] = Cause::Hardware;
    view.asked[column] = cause_of_asked(found, test.frame.question);
    view.is_complete[column] = !found.reached_loop_bound;
    if (model == options.model) view.exploration = static_cast<const Exploration&>(found);
  }
  for (auto& [outcome, row] : causes) {
    for (size_t column = 0; column < row.size(); ++column) {
      if (row[column] == Cause::Never && !view.is_complete[column]) row[column] = Cause::Unknown;
    }
    view.outcomes.push_back({outcome, row});
  }
  return view;
}

std::optional<Explanation> explain(const JavaTest& test, const Options& options) {
  const Compilations compilations(test, options);
  const auto number = compilations.simplest_that_reaches(options);
  if (!number) return std::nullopt;
  auto explanation = explain(compilations.program(*number), options);
  const Program written = compilations.program(0);
  std::vector<Step> steps;
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    explanation->code[thread].as_written = listing_of(written.threads[thread]).instructions;
    const std::vector<Action>& actions = test.threads[thread];
    for (const Swap& swap : compilations.reordering(*number, thread).swaps) {
      steps.push_back({Step::Kind::Compiler, thread, "compiler reorders",
                       fmt::format("It moves `{}` ahead of `{}`: this thread cannot tell the "
                                   "difference, and no rule of ordering forbids it.",
                                   actions[swap.moved].text, actions[swap.passed].text),
                       explanation->start});
    }
  }
  explanation->steps.insert(explanation->steps.begin(), steps.begin(), steps.end());
  return explanation;
}

Fix fewest_volatiles(JavaTest test, const EndlessLoops& endless, const Options& options) {
  Choice is_needed(test.fields.size());
  for (const EndlessLoop& loop : endless.loops) {
    is_needed[loop.field] = true;
    test.fields[loop.field].is_volatile = true;
  }
  // A Java program has to be right on every machine, so this asks the weakest.
  Options weakest = options;
  weakest.model = Model::Weak;
  JavaTest changed = test;
  const auto search = [&](const Choice& choice) {
    for (size_t field = 0; field < choice.size(); ++field) {
      changed.fields[field].is_volatile = test.fields[field].is_volatile || choice[field];
    }
    const Compilations compilations(changed, weakest);
    return explore_past_loop_bound(
        weakest, [&](const Options& tried) { return compilations.find_asked(tried); });
  };
  const auto choice = fewest_that_suffice(
      test.fields.size(), [&](const Choice& tried) { return !search(tried).has_asked_outcome; });
  Fix fix;
  if (choice) fix.possible = search(*choice).proves_absence();
  // A search for endless loops that was cut short may have missed one that these fields leave.
  if (fix.possible == true && endless.reached_loop_bound) {
    const EndlessLoops left = find_endless_loops(changed, options);
    if (left.reached_loop_bound || !left.loops.empty()) fix.possible.reset();
  }
  for (size_t field = 0; field < test.fields.size(); ++field) {
    if (is_needed[field] || (choice && (*choice)[field])) {
      fix.volatiles.push_back(test.fields[field].name);
    }
  }
  return fix;
}

}  // namespace contend::sim::litmus
