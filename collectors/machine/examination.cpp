#include "collectors/machine/examination.hpp"

#include <linux/hw_breakpoint.h>
#include <sched.h>
#include <sys/utsname.h>

#include <ctime>

#include "collectors/counters/counter_set.hpp"
#include "collectors/futex/futex_program.hpp"
#include "collectors/precise/source_choice.hpp"
#include "collectors/sampling/sampler.hpp"
#include "collectors/system/proc.hpp"

namespace contend {
namespace {

Ability refused_ability(Ability ability, const Error& error) {
  ability.detail = error.what();
  ability.remedy = error.remedy();
  return ability;
}

Ability parallel_ability(int usable_cpus) {
  Ability ability{"parallel_threads", "contention needs two threads running at once",
                  usable_cpus >= 2};
  if (!ability.available) {
    ability.detail = "this process may use only one CPU";
    ability.remedy =
        "Widen the affinity mask (taskset) or the container's cpuset, or use a larger machine.";
  }
  return ability;
}

Ability counter_ability(const char* name, const char* gives, const Count& count) {
  const bool available = count.metric.measured.has_value();
  const std::string proxy = count.proxy ? "this CPU has only proxies for HITM" : "";
  return {name, gives, available, available ? proxy : count.metric.reason, count.remedy};
}

Ability sampling_ability(const char* source, const char* gives,
                         const std::string& pmu_remedy = {}) {
  SourceOffer offer = try_source(source);
  if (!offer.source && !pmu_remedy.empty()) offer.remedy = pmu_remedy;
  Ability ability{source + std::string("_samples"), gives, offer.source != nullptr,
                  offer.source ? offer.source->method().note : offer.reason, offer.remedy};
  if (ability.available && ability.detail.empty() && !kernel_counts_lost_samples()) {
    ability.detail = "this kernel does not count the samples lost in a recording's last moments";
  }
  return ability;
}

Ability per_cpu_ability() {
  Ability ability{"per_cpu_timers", "record costs less, and takes --cgroup and --all"};
  try {
    const Scope self{.pid = getpid()};
    // The sampler would make do with timers on threads, where the filter alone says why not.
    const SampleFilter filter(self);
    const TimerSource timer;
    Sampler sampler(timer, self);
    sampler.start([](const Event&) {});
    sampler.finish();
    ability.available = sampler.method().per_cpu;
  } catch (const Error& error) {
    return refused_ability(ability, error);
  }
  return ability;
}

Ability watchpoint_ability() {
  static uint64_t watched = 0;
  perf_event_attr attr{.type = PERF_TYPE_BREAKPOINT};
  attr.bp_type = HW_BREAKPOINT_W;
  attr.bp_addr = reinterpret_cast<uintptr_t>(&watched);
  attr.bp_len = HW_BREAKPOINT_LEN_8;
  attr.exclude_kernel = 1;
  const OpenedEvent event = open_perf_event(attr, 0);
  const Ability ability{"watchpoints", "record finds writers that are rarely sampled", bool(event)};
  return event ? ability
               : refused_ability(ability, perf_refusal("cannot set a watchpoint", event.error));
}

Ability futex_ability() {
  Ability ability{"futex_tracing", "record names contended locks; stat and run count futex calls"};
  try {
    FutexProgram program({.pid = getpid()}, FutexProgram::Detail::WordsAndStacks);
    program.start();
    ability.detail = program.limits();
    program.stop();
  } catch (const Error& error) {
    return refused_ability(ability, error);
  }
  ability.available = true;
  return ability;
}

}  // namespace

Examination examine_machine() {
  utsname system{};
  uname(&system);
  Examination found{.cpu = CpuIdentity::current(),
                    .online_cpus = int(online_cpus().size()),
                    .kernel = system.release,
                    .privileges = Privileges::current()};
  cpu_set_t usable;
  found.usable_cpus =
      sched_getaffinity(0, sizeof(usable), &usable) == 0 ? CPU_COUNT(&usable) : found.online_cpus;

  CounterSet counters(plan_counters(found.cpu));
  counters.start();
  // Long enough for every group to have its turn on the PMU.
  for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 40;) {
  }
  counters.stop();
  const std::vector<Count> counts = counters.take();
  const Count& cycles = count_named(counts, "cycles");
  found.abilities = {
      parallel_ability(found.usable_cpus),
      sampling_ability("timer", "record finds false sharing and costly fences, without a PMU"),
      per_cpu_ability(),
      watchpoint_ability(),
      futex_ability(),
      counter_ability("context_switches", "stat counts them in a running process",
                      count_named(counts, "context_switches")),
      counter_ability("hardware_counters", "stat and run count cycles and instructions", cycles),
      counter_ability("hitm_counters", "stat and run count cache-line transfers",
                      count_named(counts, "hitm")),
      sampling_ability("pebs", "record gets the latency and source of loads, on Intel",
                       cycles.remedy),
      sampling_ability("ibs", "record gets the latency and source of loads, on AMD", cycles.remedy),
  };
  return found;
}

}  // namespace contend
