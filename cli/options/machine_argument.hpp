// What --machine names, for the commands that simulate.
#pragma once

#include <string>

#include "sim/machine_model.hpp"

namespace contend::cli {

std::string machine_choices();
// `threads` is how many cores the generic machine gets.
sim::MachineModel load_machine(const std::string& machine, int threads);

}  // namespace contend::cli
