#include "collectors/counters/counter_plan.hpp"

#include <linux/perf_event.h>

#include <algorithm>

#include "collectors/counters/event_names.hpp"
#include "collectors/counters/event_table.hpp"

namespace contend {
namespace {

// Small groups, because recent Intel cores can run only four of these events at once, two of them
// offcore, and the NMI watchdog may hold a counter. A group that does not fit never runs.
enum CounterGroup { kSoftwareGroup, kCoreGroup, kLoadGroup, kOwnershipGroup, kPipelineGroup };

PlannedCounter software_counter(const char* name, const char* event, uint64_t config, bool kernel) {
  return {.name = name,
          .event = event,
          .encodings = {{.type = PERF_TYPE_SOFTWARE, .config = config, .kernel = kernel}},
          .group = kSoftwareGroup};
}

// On a hybrid processor a generic event names its PMU in the upper half of the configuration.
std::vector<Encoding> on_every_core(Encoding encoding, const CpuIdentity& cpu) {
  const bool generic = encoding.type == PERF_TYPE_HARDWARE || encoding.type == PERF_TYPE_HW_CACHE;
  if (!cpu.hybrid || !generic) return {encoding};
  std::vector<Encoding> both(2, encoding);
  both[0].config |= uint64_t{cpu.hybrid->performance} << PERF_PMU_TYPE_SHIFT;
  both[1].config |= uint64_t{cpu.hybrid->efficiency} << PERF_PMU_TYPE_SHIFT;
  return both;
}

PlannedCounter generic_counter(const char* name, uint64_t config, const CpuIdentity& cpu) {
  return {.name = name,
          .event = name,
          .encodings = on_every_core({.type = PERF_TYPE_HARDWARE, .config = config}, cpu),
          .group = kCoreGroup};
}

PlannedCounter coherence_counter(const char* name, CoherenceEvent event, CounterGroup group,
                                 const CpuIdentity& cpu) {
  const auto raw = raw_event(cpu.core, event);
  if (!raw) return {.name = name};
  PlannedCounter counter{.name = name,
                         .event = raw->name,
                         .proxy = raw->proxy != nullptr ? raw->proxy : "",
                         .encodings = {{PERF_TYPE_RAW, raw->config, raw->config1}},
                         .group = group};
  if (cpu.hybrid) {
    counter.encodings[0].type = cpu.hybrid->performance;
    const auto small = raw_event(Microarchitecture::Gracemont, event);
    if (small) counter.encodings.push_back({cpu.hybrid->efficiency, small->config, small->config1});
    counter.on_some_cores = !small;
  }
  return counter;
}

}  // namespace

CounterPlan plan_counters(const CpuIdentity& cpu, const std::vector<std::string>& extra_events) {
  using enum CoherenceEvent;
  CounterPlan plan = {
      software_counter("task_clock_ns", "task-clock", PERF_COUNT_SW_TASK_CLOCK, false),
      software_counter("context_switches", "context-switches", PERF_COUNT_SW_CONTEXT_SWITCHES,
                       true),
      software_counter("cpu_migrations", "cpu-migrations", PERF_COUNT_SW_CPU_MIGRATIONS, true),
      generic_counter("cycles", PERF_COUNT_HW_CPU_CYCLES, cpu),
      generic_counter("instructions", PERF_COUNT_HW_INSTRUCTIONS, cpu),
      coherence_counter("load_hitm_local", LoadHitmLocal, kLoadGroup, cpu),
      coherence_counter("load_hitm_remote", LoadHitmRemote, kLoadGroup, cpu),
      coherence_counter("rfo_hitm_local", RfoHitmLocal, kOwnershipGroup, cpu),
      coherence_counter("rfo_hitm_remote", RfoHitmRemote, kOwnershipGroup, cpu),
      coherence_counter("ordering_clears", OrderingClears, kPipelineGroup, cpu),
      coherence_counter("store_buffer_stalls", StoreBufferStalls, kPipelineGroup, cpu),
      coherence_counter("locked_instructions", LockedInstructions, kPipelineGroup, cpu),
  };
  for (const std::string& name : extra_events) {
    if (std::ranges::count(plan, name, &PlannedCounter::name) > 0) continue;
    const Encoding encoding = encode_event_name(name);
    plan.push_back({.name = name,
                    .event = name,
                    .encodings = on_every_core(encoding, cpu),
                    .on_some_cores = cpu.hybrid && encoding.type == PERF_TYPE_RAW});
  }
  return plan;
}

}  // namespace contend
