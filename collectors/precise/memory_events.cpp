#include "collectors/precise/memory_events.hpp"

#include "collectors/perf_format/record_parser.hpp"
#include "collectors/precise/pmu.hpp"

namespace contend {
namespace {

// Each sample copies a stack, so the rates are below perf's 4 kHz. They are primes, as the timer's
// is.
constexpr int kLoadHertz = 1999;
constexpr int kStoreHertz = 991;
// As in perf c2c: slower than any hit in the core's own caches.
constexpr int kLeastLoadCycles = 30;

perf_event_attr sampled_at(perf_event_attr attr, int hertz) {
  attr.freq = 1;
  attr.sample_freq = hertz;
  attr.sample_type = kMemorySampleType;
  return attr;
}

perf_event_attr pebs_event(const perf_event_attr& event, int hertz) {
  perf_event_attr attr = sampled_at(event, hertz);
  // Level 2 gives the exact instruction. Level 3 would also tie the event to a single counter.
  attr.precise_ip = 2;
  attr.exclude_kernel = attr.exclude_hv = 1;
  // Only with this does Linux take the user registers from the PEBS record, not the later
  // interrupt.
  attr.sample_type |= PERF_SAMPLE_REGS_INTR;
  attr.sample_regs_intr = general_register_mask();
  return attr;
}

std::optional<MemoryEvents> pebs_events_of(const Pmu& pmu) {
  auto loads = pmu.event("mem-loads");
  if (!loads || !pmu.set(*loads, "ldlat", kLeastLoadCycles)) return std::nullopt;
  SampleEventGroup load_group;
  // Sapphire Rapids and Alder Lake give no data source unless this event leads the group.
  if (const auto leader = pmu.event("mem-loads-aux"))
    load_group.push_back(pebs_event(*leader, kLoadHertz));
  load_group.push_back(pebs_event(*loads, kLoadHertz));
  MemoryEvents events{pmu.cpus(), {load_group}};
  if (const auto stores = pmu.event("mem-stores"))
    events.groups.push_back({pebs_event(*stores, kStoreHertz)});
  return events;
}

}  // namespace

std::vector<MemoryEvents> pebs_events(const std::string& devices) {
  std::vector<MemoryEvents> all;
  for (const char* name : {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower"}) {
    const auto pmu = Pmu::find(devices, name);
    if (auto events = pmu ? pebs_events_of(*pmu) : std::nullopt) all.push_back(std::move(*events));
  }
  return all;
}

std::vector<MemoryEvents> ibs_events(const std::string& devices) {
  const auto pmu = Pmu::find(devices, "ibs_op");
  if (!pmu) return {};
  // One stream holds loads, stores and every other kind of operation.
  perf_event_attr attr = sampled_at(pmu->blank_event(), kLoadHertz);
  // The hardware cannot leave out the kernel. From Linux 6.14 the driver can, and then it needs no
  // privilege; earlier drivers refuse any exclusion.
  attr.exclude_kernel = pmu->set(attr, "swfilt", 1);
  // The interrupt comes many instructions later, when the stack is no longer that of the access.
  attr.sample_stack_user = sizeof(uint64_t);
  return {{.groups = {{attr}}}};
}

}  // namespace contend
