#include "sim/simulation.hpp"

#include "sim/timed/scheduler.hpp"

namespace contend::sim {

Statistics simulate(const MachineModel& model, std::span<std::byte> memory, int threads,
                    const std::function<void(Thread&)>& body, const SimulationOptions& options) {
  return Scheduler(model, memory, threads, options).run(body);
}

}  // namespace contend::sim
