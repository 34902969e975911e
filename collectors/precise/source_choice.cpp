#include "collectors/precise/source_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <system_error>

#include "collectors/precise/memory_events.hpp"
#include "collectors/sampling/event_config.hpp"
#include "collectors/system/privileges.hpp"

namespace contend {
namespace {

constexpr const char* kUseTimer = "Leave out --source to sample with the timer.";

// The timer, and whatever memory events each CPU has.
class CombinedSource : public SampleSource {
 public:
  CombinedSource(SampleMethod method, int timer_hertz, std::vector<MemoryEvents> memory)
      : timer_(timer_hertz), method_(std::move(method)), memory_(std::move(memory)) {
    method_.period_ns = timer_.method().period_ns;
  }

  SampleMethod method() const override { return method_; }
  std::vector<SampleEventGroup> events_for(int cpu) const override {
    std::vector<SampleEventGroup> groups = timer_.events_for(cpu);
    for (const MemoryEvents& events : memory_) {
      if (events.cpus.empty() || std::ranges::binary_search(events.cpus, cpu))
        groups.insert(groups.end(), events.groups.begin(), events.groups.end());
    }
    return groups;
  }

 private:
  TimerSource timer_;
  SampleMethod method_;
  std::vector<MemoryEvents> memory_;
};

// Opens a group on this thread just as the sampler would, but disabled. Returns an errno value.
int error_opening(const SampleEventGroup& group, int cpu, const EventOpener& open) {
  const SamplingConfig config{.start_at_exec = true, .count_lost = false};
  std::vector<FileDescriptor> opened;
  for (const perf_event_attr& attr : group) {
    OpenedEvent event =
        open(sampling_attr(attr, config), 0, cpu, opened.empty() ? -1 : opened.front().get());
    if (!event) return event.error;
    opened.push_back(std::move(event.fd));
  }
  return 0;
}

SourceOffer refused_source(const std::string& unit, const perf_event_attr& attr, int code) {
  const bool forbidden = code == EACCES || code == EPERM;
  if (forbidden && !attr.exclude_kernel) {
    return {
        .reason = "this kernel's IBS driver cannot leave out kernel code, so it needs privilege",
        .remedy = "Run with sudo, or on Linux 6.14 or later."};
  }
  const std::string reason =
      fmt::format("the kernel refuses {} ({})", unit, std::generic_category().message(code));
  return {.reason = reason, .remedy = forbidden ? perf_refusal(reason, code).remedy() : kUseTimer};
}

SourceOffer try_timer(int hertz, const SamplingHost& host) {
  auto source = std::make_unique<TimerSource>(hertz);
  const SampleEventGroup group = source->events_for(0).front();
  const int code = error_opening(group, -1, host.open);
  if (code == 0) return {std::move(source)};
  const Error refusal = perf_refusal("cannot sample", code);
  return {.reason = refusal.what(), .remedy = refusal.remedy()};
}

SourceOffer try_hardware(SampleMethod method, const std::string& unit,
                         std::vector<MemoryEvents> memory, int hertz, const SamplingHost& host) {
  if (memory.empty()) {
    return {.reason = fmt::format("this {} has no {}",
                                  host.cpu.virtualised ? "virtual machine" : "machine", unit),
            .remedy = kUseTimer};
  }
  for (const MemoryEvents& events : memory) {
    for (const SampleEventGroup& group : events.groups) {
      const int cpu = events.cpus.empty() ? -1 : events.cpus.front();
      if (const int code = error_opening(group, cpu, host.open))
        return refused_source(unit, group.front(), code);
    }
  }
  return {std::make_unique<CombinedSource>(std::move(method), hertz, std::move(memory))};
}

// The reason that matters is that of the unit which this processor has.
std::string fallback_note(const SamplingHost& host, const SourceOffer& pebs,
                          const SourceOffer& ibs) {
  if (ibs.source) return ibs.source->method().note;
  if (!ibs_events(host.devices).empty()) return ibs.reason;
  if (!pebs_events(host.devices).empty()) return pebs.reason;
  return pebs.reason + " or IBS";
}

}  // namespace

SourceOffer try_source(std::string_view name, int timer_hertz, const SamplingHost& host) {
  if (name == "timer") return try_timer(timer_hertz, host);
  SampleMethod method{.name = std::string(name), .hardware = true, .sees_hitm = true};
  if (name == "pebs")
    return try_hardware(method, "PEBS", pebs_events(host.devices), timer_hertz, host);
  if (name != "ibs") {
    throw Error::usage(fmt::format("cannot sample with {}", name), "there is no such source",
                       fmt::format("Choose {} or {}.", fmt::join(kSourceNames, ", "), kBestSource));
  }
  if (host.cpu.core == Microarchitecture::Zen3) {
    method.sees_hitm = false;
    method.note = "the IBS of AMD's Zen 3 never reports HITM";
  }
  return try_hardware(method, "IBS", ibs_events(host.devices), timer_hertz, host);
}

std::unique_ptr<SampleSource> choose_source(std::string_view name, int timer_hertz,
                                            const SamplingHost& host) {
  if (name == "timer") return std::make_unique<TimerSource>(timer_hertz);
  if (name != kBestSource) {
    SourceOffer offer = try_source(name, timer_hertz, host);
    if (!offer.source)
      throw Error(fmt::format("cannot sample with {}", name), offer.reason, offer.remedy);
    return std::move(offer.source);
  }
  SourceOffer pebs = try_source("pebs", timer_hertz, host);
  if (pebs.source) return std::move(pebs.source);
  SourceOffer ibs = try_source("ibs", timer_hertz, host);
  if (ibs.source && ibs.source->method().sees_hitm) return std::move(ibs.source);
  return std::make_unique<CombinedSource>(
      SampleMethod{.name = "timer", .note = fallback_note(host, pebs, ibs)}, timer_hertz,
      std::vector<MemoryEvents>{});
}

}  // namespace contend
