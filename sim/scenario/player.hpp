// Runs a scenario on the timed simulator.
#pragma once

#include "sim/machine_model.hpp"
#include "sim/scenario/scenario.hpp"

namespace contend::sim {

// Every core is as far from every other as the model's first two are. It stops once the means have
// settled, within a millisecond or so for two threads.
std::vector<ScenarioRound> play_scenario(const Scenario& scenario, MachineModel model);

}  // namespace contend::sim
