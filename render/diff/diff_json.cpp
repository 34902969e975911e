// A diff, and a gate's verdict, as JSON.
#include "render/diff/diff_output.hpp"
#include "render/diff/diff_words.hpp"
#include "render/kernel_json.hpp"
#include "render/processes.hpp"
#include "render/report_json.hpp"
#include "render/time_report.hpp"

namespace contend {
namespace {

Json finding_json(const Finding& finding) {
  Json places = Json::array();
  for (const auto& [name, where] : finding.names) {
    places.push_back({{"name", name},
                      {"function", or_null(where.chief_function)},
                      {"source", or_null(where.chief_source)}});
  }
  return with_processes({{"kind", to_string(finding.kind)},
                         {"subject", finding.subject},
                         {"share", finding.cost.share()},
                         {"low", finding.cost.portion.low()},
                         {"high", finding.cost.portion.high()},
                         {"places", places},
                         {"advice", finding.advice}},
                        finding.processes);
}

Json change_side_json(const ChangeSide& side, const Report& report) {
  if (!side.finding) return nullptr;
  Json json = finding_json(*side.finding);
  const auto to_json = side.finding->in_kernel ? kernel_line_json : line_json;
  json["line"] = is_sharing(side.finding->kind) ? to_json(line_of(*side.finding, report)) : Json();
  return json;
}

Json compared_run_json(const Report& report) {
  return {{"command", report.command},
          {"duration_ns", report.duration_ns},
          {"time", time_json(report.time)},
          {"quality", quality_json(report.quality, report.hardware)}};
}

}  // namespace

Json diff_json(const Diff& diff, const std::optional<GateResult>& gate) {
  Json counts = Json::object();
  for (int kind = 0; kind < kChangeKinds; ++kind)
    counts[to_string(ChangeKind(kind))] = diff.count(ChangeKind(kind));
  Json changes = Json::array();
  for (const Change& change : diff.changes) {
    changes.push_back({{"status", to_string(change.kind)},
                       {"kind", to_string(change.latest().kind)},
                       {"subject", change.latest().subject},
                       {"in_kernel", change.latest().in_kernel},
                       {"detail", or_null(change.detail)},
                       {"before", change_side_json(change.before, diff.before)},
                       {"after", change_side_json(change.after, diff.after)}});
  }
  return {{"before", compared_run_json(diff.before)},
          {"after", compared_run_json(diff.after)},
          {"min_share", diff.min_share},
          {"conclusive", diff.conclusive()},
          {"summary", diff_summary(diff)},
          {"counts", counts},
          {"changes", changes},
          {"warnings", diff_cautions(diff)},
          {"gate", gate_json(gate)}};
}

Json gate_json(const std::optional<GateResult>& gate) {
  if (!gate) return nullptr;
  const Json offences = json_list(gate->offences, [](const GateResult::Offence& offence) {
    return merged(finding_json(offence.finding), {{"entry", printable(offence.entry)}});
  });
  return {{"outcome", to_string(gate->outcome)},
          {"reason", gate->reason},
          {"offences", offences},
          {"accepted", gate->accepted}};
}

}  // namespace contend
