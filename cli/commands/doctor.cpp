// contend doctor: what this machine can measure, what it cannot, and what would change that.
#include <fmt/core.h>

#include "analysis/findings/findings.hpp"
#include "analysis/findings/self_test_verdict.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "collectors/precise/source_choice.hpp"
#include "kernels/native/team.hpp"
#include "record/workload_recording.hpp"
#include "render/machine/examination.hpp"

namespace contend::cli {
namespace {

SelfTestVerdict test_source(std::string_view name) {
  const SourceOffer offer = try_source(name);
  if (!offer.source) return {SelfTestOutcome::Unavailable, offer.reason};
  if (kernels::usable_cpus().size() < 2)
    return {SelfTestOutcome::Inconclusive, "it needs two CPUs"};
  const Report packed = make_report(record_workload("false-sharing/packed", *offer.source));
  return judge_self_test(packed,
                         make_report(record_workload("false-sharing/padded", *offer.source)));
}

int run_self_test(bool json) {
  std::vector<SelfTestOutcome> outcomes;
  Json results = Json::array();
  for (const std::string_view name : kSourceNames) {
    const auto [outcome, detail] = test_source(name);
    outcomes.push_back(outcome);
    results.push_back({{"source", name}, {"result", to_string(outcome)}, {"detail", detail}});
    if (!json) print_result(wrap(detail, fmt::format("{:7}{:14}", name, to_string(outcome))));
  }
  if (json) print_json({{"self_test", results}});
  const auto any = [&](SelfTestOutcome outcome) {
    return std::ranges::count(outcomes, outcome) > 0;
  };
  if (any(SelfTestOutcome::Failed)) return kGateFailed;
  return any(SelfTestOutcome::Inconclusive) || !any(SelfTestOutcome::Passed) ? kGateInconclusive
                                                                             : kDone;
}

class DoctorCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.flag("--self-test", self_test_,
                   "Record a known case of false sharing, and check that it is found");
    arguments.flag("--json", json_, "Print JSON");
  }

  int run() override {
    if (self_test_) return run_self_test(json_);
    const Examination found = examine_machine();
    print_result(json_ ? json_document(examination_json(found))
                       : render_examination(found, Palette(stdout)));
    return kDone;
  }

 private:
  bool self_test_ = false;
  bool json_ = false;
};

const Registered<DoctorCommand> kDoctor(
    "doctor", Topic::Machine, "Show what this machine can measure, and how to get the rest");

}  // namespace
}  // namespace contend::cli
