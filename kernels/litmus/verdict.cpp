#include "kernels/litmus/verdict.hpp"

namespace contend::kernels::litmus {

NativeVerdict judge(NativeRun run, const sim::litmus::Question& question,
                    const std::vector<sim::litmus::Outcome>& allowed) {
  NativeVerdict verdict{std::move(run)};
  std::map<sim::litmus::Outcome, NativeRow> rows;
  for (const auto& outcome : allowed) rows[outcome].is_allowed = true;
  for (const auto& [outcome, count] : verdict.run.counts) rows[outcome].count = count;
  for (auto& [outcome, row] : rows) {
    row.outcome = outcome;
    row.is_asked = question.asks_for(outcome);
    if (row.is_asked) verdict.asked_count += row.count;
    if (!row.is_allowed) verdict.forbidden_count += row.count;
    verdict.asked_is_allowed |= row.is_asked && row.is_allowed;
    verdict.rows.push_back(std::move(row));
  }
  return verdict;
}

}  // namespace contend::kernels::litmus
