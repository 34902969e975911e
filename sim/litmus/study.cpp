#include "sim/litmus/study.hpp"

#include "sim/litmus/herd/parser.hpp"
#include "sim/litmus/java/parser.hpp"
#include "sim/litmus/scanner.hpp"

namespace contend::sim::litmus {
namespace {

Study study_java(const JavaTest& test, const Request& request) {
  Study result{request, lower(test, Model::Tso)};
  result.java = view_java(test, request.options);
  result.exploration = result.java->exploration;
  Options options = request.options;
  options.compiler_reorders &= !result.java->races.empty();
  if (request.explain) result.explanation = explain(test, options);
  if (request.fix) {
    const auto fields = fewest_volatiles(test, options);
    result.fix = fields ? Fix{.possible = true, .volatiles = *fields} : Fix{};
  }
  return result;
}

Study study_x86(Program program, const Request& request) {
  Study result{request, std::move(program)};
  result.exploration = explore(result.program, request.options);
  if (request.explain) result.explanation = explain(result.program, request.options);
  if (request.fix) {
    const auto fences = fewest_fences(result.program, request.options);
    result.fix = fences ? Fix{.possible = true, .fences = *fences} : Fix{};
  }
  return result;
}

}  // namespace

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
