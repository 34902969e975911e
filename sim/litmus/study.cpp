#include "sim/litmus/study.hpp"

#include "sim/litmus/herd/parser.hpp"
#include "sim/litmus/java/parser.hpp"
#include "sim/scanner.hpp"

namespace contend::sim::litmus {
namespace {

Options with_loop_bound(Options options, int loop_bound) {
  options.loop_bound = loop_bound;
  return options;
}

Study study_java(const JavaTest& test, const Request& request) {
  Study result{request, lower(test, Model::Tso)};
  result.java = view_java(test, request.options);
  result.exploration = result.java->exploration;
  Options options = request.options;
  options.compiler_reorders &= !result.java->races.proves_none();
  if (request.explain && result.exploration.has_asked_outcome) {
    result.explanation = explain(test, with_loop_bound(options, result.exploration.loop_bound));
  }
  if (request.fix) result.fix = fewest_volatiles(test, result.java->endless, options);
  return result;
}

Study study_x86(Program program, const Request& request) {
  Study result{request, std::move(program)};
  result.exploration = explore_past_loop_bound(
      request.options, [&](const Options& tried) { return explore(result.program, tried); });
  if (request.explain && result.exploration.has_asked_outcome) {
    result.explanation =
        explain(result.program, with_loop_bound(request.options, result.exploration.loop_bound));
  }
  if (request.fix) result.fix = fewest_fences(result.program, request.options);
  return result;
}

}  // namespace

Options Study::native_options() const {
  return with_loop_bound(request.options,
                         exploration.loop_bound == kNoLoopBound
                             ? std::max(request.options.loop_bound, exploration.most_jumps)
                             : exploration.loop_bound);
}

std::vector<Outcome> Study::outcomes_as_written() const {
  if (!java) return exploration.outcomes;
  std::vector<Outcome> outcomes;
  for (const auto& [outcome, causes] : java->outcomes) {
    if (causes[size_t(request.options.model)] == Cause::Hardware) outcomes.push_back(outcome);
  }
  return outcomes;
}

Study study(std::string_view text, const std::string& file, const Request& request) {
  return Scanner(text, file).peek().is("Java") ? study_java(parse_java(text, file), request)
                                               : study_x86(parse_herd(text, file), request);
}

}  // namespace contend::sim::litmus
