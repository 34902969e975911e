// A machine model, for people and inside other documents.
#pragma once

#include "render/json.hpp"
#include "render/terminal.hpp"
#include "sim/machine_model.hpp"

namespace contend {

// Core i is `cpus[i]`.
std::string render_machine(const sim::MachineModel& model, const std::vector<int>& cpus,
                           const Palette& palette);

// All but the core-to-core matrix, of which it has the first link.
Json machine_summary_json(const sim::MachineModel& model);

}  // namespace contend
