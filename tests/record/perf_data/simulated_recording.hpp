// Runs a kernel on the simulator and writes the samples that PEBS or IBS would have taken.
#pragma once

#include <string>

#include "sim/simulation.hpp"
#include "tests/record/perf_data/arena_program.hpp"

namespace contend::test {

struct SimulatedRecording {
  sim::Statistics statistics;
  uint64_t transfers = 0;  // among all loads and locked instructions, sampled or not
  uint64_t samples = 0;
  uint64_t local_hitm = 0;
  uint64_t remote_hitm = 0;
};

// `point` is KERNEL/VARIANT. Thread i runs on CPU i of two sockets with two cores each. A Zen 3
// machine leaves out the HITM bit, as the real one does.
SimulatedRecording write_simulated_recording(const std::string& path, const ArenaProgram& program,
                                             const std::string& point, int threads,
                                             const WrittenMachine& machine = {});

}  // namespace contend::test
