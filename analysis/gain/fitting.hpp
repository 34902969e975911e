// Finds the work between accesses, and the distance between cores, with which a simulated scenario
// shows what the recording showed. Then it plays the fix.
#pragma once

#include "analysis/gain/line_use.hpp"
#include "sim/scenario/player.hpp"

namespace contend {

// Samples cannot say how much work a core did while it waited for the line. So a scenario is fitted
// once for each end of the range.
enum class Outlook { Cautious, Hopeful };

struct GainSimulator {
  sim::MachineModel model;
  Calibration calibration;

  std::vector<ScenarioRound> play(const Scenario& scenario) const {
    return sim::play_scenario(scenario, model);
  }
  double transfer_ns() const { return model.link(0, model.cores > 1 ? 1 : 0).transfer_ns; }
};

struct FittedScenario {
  Scenario scenario;
  // For each simulated thread, how many times faster its rounds are after the fix.
  std::vector<double> speed_ups;
  // What the simulator gave for the scenario and for its fix.
  std::vector<ScenarioRound> as_it_is;
  std::vector<ScenarioRound> as_fixed;
};

FittedScenario fit_scenario(const LineUse& use, const GainSimulator& simulator, Outlook outlook);

}  // namespace contend
