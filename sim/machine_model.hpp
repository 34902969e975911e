// The costs and the shape of the machine that is simulated.
#pragma once

namespace contend::sim {

struct MachineModel {
  int cores = 2;
};

int core_count(const MachineModel& model);

}  // namespace contend::sim
