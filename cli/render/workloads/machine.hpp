// A machine model, for people and inside other documents.
#pragma once

#include "cli/render/json.hpp"
#include "cli/render/terminal.hpp"
#include "sim/machine_model.hpp"

namespace contend::cli {

// Core i is `cpus[i]`.
std::string render_machine(const sim::MachineModel& model, const std::vector<int>& cpus,
                           const Palette& palette);

// All but the core-to-core matrix, of which it has the first link.
Json machine_summary_json(const sim::MachineModel& model);

}  // namespace contend::cli
