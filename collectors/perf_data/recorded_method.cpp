#include "collectors/perf_data/recorded_method.hpp"

#include <fmt/core.h>

#include "collectors/perf_format/data_source.hpp"

namespace contend::perf_data {
namespace {

constexpr std::string_view kTimerCommand =
    "perf record -e cpu-clock:u --sample-cpu --user-regs -d --switch-events -- COMMAND";

bool counts_nanoseconds(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_SOFTWARE &&
         (attr.config == PERF_COUNT_SW_CPU_CLOCK || attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

// A precise sample of cycles has the address of one instruction and the registers of another.
bool is_timer(const perf_event_attr& attr) {
  // On a hybrid processor the upper half names the kind of core.
  const bool cycles =
      attr.type == PERF_TYPE_HARDWARE && uint32_t(attr.config) == PERF_COUNT_HW_CPU_CYCLES;
  return counts_nanoseconds(attr) || (cycles && attr.precise_ip == 0);
}

// Empty when the event's samples can be decoded into addresses.
std::string_view timer_shortcoming(const perf_event_attr& attr) {
  const auto lacks = [&](uint64_t fields) { return (attr.sample_type & fields) != fields; };
  if (lacks(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_IP))
    return "have neither data addresses nor the registers to compute them from";
  if (!is_timer(attr)) return "have no data addresses and were not taken by a timer";
  if (lacks(PERF_SAMPLE_CPU | PERF_SAMPLE_TIME | PERF_SAMPLE_TID))
    return "do not say on which CPU and when each thread ran";
  return {};
}

uint64_t timer_period_ns(const perf_event_attr& attr) {
  if (attr.freq) return 1'000'000'000 / std::max<uint64_t>(attr.sample_freq, 1);
  return counts_nanoseconds(attr) ? attr.sample_period : 0;
}

bool is_ibs(const perf_event_attr& attr, const Features& features) {
  const auto pmu = features.pmu_of_type.find(attr.type);
  return features.cpu_vendor == "AuthenticAMD" || features.cpu_vendor == "HygonGenuine" ||
         (pmu != features.pmu_of_type.end() && pmu->second == "ibs_op");
}

SampleMethod hardware_method(const std::vector<RecordedEvent>& events, const Features& features) {
  const auto first = std::ranges::find_if(events, &RecordedEvent::has_addresses);
  const bool ibs = is_ibs(first->parser.attr(), features);
  SampleMethod method{.name = ibs ? "ibs" : "pebs", .hardware = true};
  if (ibs && !ibs_reports_hitm(features.cpu_family, features.cpu_model)) {
    method.note = features.cpu_family == 0
                      ? "the file names no processor, and the IBS of AMD's Zen 3 never reports HITM"
                      : "the IBS of AMD's Zen 3 never reports HITM";
  } else if (std::ranges::none_of(events, &RecordedEvent::has_load_levels)) {
    method.note = "no sample says where a load found its data, as those of `perf c2c record` do";
  } else {
    method.sees_hitm = true;
  }
  return method;
}

std::string blind_because(std::string_view what) {
  return fmt::format(
      "{}. Record with `perf c2c record -- COMMAND` on a machine with PEBS or IBS, or anywhere "
      "with `{}`.",
      what, kTimerCommand);
}

}  // namespace

RecordedMethod choose_recorded_method(std::vector<RecordedEvent>& events,
                                      const Features& features) {
  if (std::ranges::any_of(events, &RecordedEvent::has_addresses)) {
    for (RecordedEvent& event : events) event.used = event.has_addresses;
    return {hardware_method(events, features)};
  }
  const auto timer = std::ranges::find_if(events, [](const RecordedEvent& event) {
    return event.samples != 0 && timer_shortcoming(event.parser.attr()).empty();
  });
  if (timer != events.end()) {
    // Two timers would count the same time twice, but each kind of core has an event of its own.
    const perf_event_attr& chosen = timer->parser.attr();
    for (RecordedEvent& event : events) {
      const perf_event_attr& attr = event.parser.attr();
      event.used = attr.type == chosen.type && uint32_t(attr.config) == uint32_t(chosen.config) &&
                   timer_shortcoming(attr).empty();
    }
    return {{.name = "timer", .period_ns = timer_period_ns(chosen)}};
  }
  const auto busiest = std::ranges::max_element(events, {}, &RecordedEvent::samples);
  if (busiest == events.end() || busiest->samples == 0)
    return {{.name = "none"}, blind_because("The file holds no samples")};
  return {{.name = "none"},
          blind_because(
              fmt::format("The file's samples {}", timer_shortcoming(busiest->parser.attr())))};
}

}  // namespace contend::perf_data
