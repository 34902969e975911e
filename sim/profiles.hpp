// The machines that ship with Contend, built from published latencies.
#pragma once

#include <map>
#include <string>

#include "sim/machine_model.hpp"

namespace contend::sim {

std::map<std::string, MachineModel> machine_profiles();

}  // namespace contend::sim
