#include "sim/litmus/java/view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/litmus/fewest.hpp"
#include "sim/litmus/java/compiler.hpp"

namespace contend::sim::litmus {
namespace {

constexpr size_t kMaxCompilations = 100'000;

// Every program that the compiler may make of a test, the one as written first.
class Compilations {
 public:
  Compilations(const JavaTest& test, const Options& options) : test_(test), model_(options.model) {
    for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
      choices_.push_back(options.compiler_reorders
                             ? legal_reorderings(test, thread)
                             : std::vector<Reordering>{{written_order(test.threads[thread])}});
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
      if (reaches_asked_outcome(program(number), options)) return number;
    }
    return std::nullopt;
  }

 private:
  const JavaTest& test_;
  Model model_;
  std::vector<std::vector<Reordering>> choices_;
  size_t count_ = 1;
};

}  // namespace

JavaView view_java(const JavaTest& test, const Options& options) {
  JavaView view{.races = find_races(test, options)};
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    view.listings.push_back(lowered_listing(test, thread));
  }
  std::map<Outcome, JavaOutcome> outcomes;
  for (const Model model : kModels) {
    Options on_model = options;
    on_model.model = model;
    // Without a race, no legal reordering shows (JLS 17.4.5), so none needs to be tried.
    on_model.compiler_reorders &= !view.races.empty();
    const Compilations compilations(test, on_model);
    Exploration all;
    for (size_t number = 0; number < compilations.size(); ++number) {
      const Exploration one = explore(compilations.program(number), on_model);
      for (const Outcome& outcome : one.outcomes) {
        Cause& cause =
            outcomes.try_emplace(outcome, JavaOutcome{outcome}).first->second.causes[size_t(model)];
        if (cause == Cause::Never) cause = number == 0 ? Cause::Hardware : Cause::Compiler;
        Cause& asked = view.asked[size_t(model)];
        if (asked == Cause::Never && test.frame.question.asks_for(outcome)) asked = cause;
      }
      all.merge(one);
      if (all.states_visited > options.state_limit) throw state_limit_error(test.frame, on_model);
    }
    if (model == options.model) view.exploration = std::move(all);
  }
  for (auto& [outcome, row] : outcomes) view.outcomes.push_back(std::move(row));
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

std::optional<std::vector<std::string>> fewest_volatiles(const JavaTest& test,
                                                         const Options& options) {
  const auto choice = fewest_that_suffice(test.fields.size(), [&](const Choice& tried) {
    JavaTest changed = test;
    for (size_t field = 0; field < tried.size(); ++field) {
      changed.fields[field].is_volatile |= tried[field];
    }
    // A Java program has to be right on every machine, so this asks the weakest.
    Options weakest = options;
    weakest.model = Model::Weak;
    return !Compilations(changed, weakest).simplest_that_reaches(weakest);
  });
  if (!choice) return std::nullopt;
  std::vector<std::string> names;
  for (size_t field = 0; field < choice->size(); ++field) {
    if ((*choice)[field]) names.push_back(test.fields[field].name);
  }
  return names;
}

}  // namespace contend::sim::litmus
