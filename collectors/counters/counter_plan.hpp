// Chooses and encodes the events to count on a processor. It opens nothing.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collectors/counters/cpu_identity.hpp"

namespace contend {

struct Encoding {
  uint32_t type = 0;
  uint64_t config = 0;
  uint64_t config1 = 0;
  bool user = true;
  bool kernel = false;

  bool operator==(const Encoding&) const = default;
};

struct PlannedCounter {
  std::string name;   // the key in results: "load_hitm_local"
  std::string event;  // the processor's name for it
  std::string proxy;  // what it really counts, when that is only near the meaning
  // One for each kind of core; none when the processor has no such event.
  std::vector<Encoding> encodings;
  int group = -1;  // counters of one group are scheduled and read together
  bool on_some_cores = false;
};

using CounterPlan = std::vector<PlannedCounter>;

// task_clock_ns, context_switches, cpu_migrations, cycles, instructions, load_hitm_local,
// load_hitm_remote, rfo_hitm_local, rfo_hitm_remote, ordering_clears, store_buffer_stalls and
// locked_instructions, then each extra event under its own name. Throws for an unknown name.
CounterPlan plan_counters(const CpuIdentity& cpu = CpuIdentity::current(),
                          const std::vector<std::string>& extra_events = {});

}  // namespace contend
