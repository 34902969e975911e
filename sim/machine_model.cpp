#include "sim/machine_model.hpp"

namespace contend::sim {

int core_count(const MachineModel& model) { return model.cores; }

}  // namespace contend::sim
