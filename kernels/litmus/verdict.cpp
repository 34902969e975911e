#include "kernels/litmus/verdict.hpp"

namespace contend::kernels::litmus {

NativeVerdict judge(NativeRun run, const sim::litmus::Question& question,
                    const std::vector<sim::litmus::Outcome>& allowed, bool is_complete) {
  NativeVerdict verdict{std::move(run)};
  if (is_complete) verdict.asked_is_allowed = false;
  std::map<sim::litmus::Outcome, NativeRow> rows;
  for (const auto& outcome : allowed) rows[outcome].is_allowed = true;
  for (const auto& [outcome, count] : verdict.run.counts) rows[outcome].count = count;
  for (auto& [outcome, row] : rows) {
    row.outcome = outcome;
    row.is_asked = question.asks_for(outcome);
    if (row.is_asked) verdict.asked_count += row.count;
    if (row.is_allowed.has_value()) {
      if (row.is_asked) verdict.asked_is_allowed = true;
    } else if (is_complete) {
      row.is_allowed = false;
      verdict.forbidden_count += row.count;
    } else {
      verdict.unknown_count += row.count;
    }
    verdict.rows.push_back(std::move(row));
  }
  return verdict;
}

}  // namespace contend::kernels::litmus
