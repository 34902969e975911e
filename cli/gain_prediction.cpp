#include "cli/gain_prediction.hpp"

#include "analysis/detect/findings.hpp"
#include "analysis/gain/prediction.hpp"
#include "base/error.hpp"
#include "kernels/calibration/calibration.hpp"
#include "kernels/calibration/update_probe.hpp"
#include "sim/machine_file.hpp"
#include "sim/scenario/player.hpp"

namespace contend::cli {
namespace {

Stage stage_for(const Calibration& calibration) {
  sim::MachineModel model;
  if (!calibration.machine.empty())
    model = sim::parse_machine(calibration.machine, "the recording's calibration");
  // A scenario's work stands for all the loop's instructions, so an access costs only its port.
  model.costs.access_ns = calibration.step_ns / 2;
  return {[model](const Scenario& scenario) { return sim::play_scenario(scenario, model); },
          calibration, model.link(0, model.cores > 1 ? 1 : 0).transfer_ns};
}

}  // namespace

Calibration calibration_for(const Recording& recording) {
  Calibration calibration;
  if (recording.lines.empty()) return calibration;
  if (const auto model = kernels::brief_calibration())
    calibration.machine = sim::machine_text(*model);
  kernels::probe_updates(calibration);
  return calibration;
}

Report report_with_gains(const Recording& recording, const ReportOptions& options,
                         std::optional<int> cores) {
  Report report = make_report(recording, options);
  // A prediction that fails must cost neither the findings nor a recording not yet saved.
  try {
    predict_gains(report, recording, stage_for(recording.calibration), cores);
  } catch (const Error& error) {
    report.quality.warnings.push_back(std::string("Gains were not predicted: ") + error.what());
  }
  return report;
}

}  // namespace contend::cli
