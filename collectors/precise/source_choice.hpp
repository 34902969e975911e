// Chooses where samples come from, by trying to open each source's events.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "collectors/counters/cpu_identity.hpp"
#include "collectors/sampling/sample_source.hpp"
#include "collectors/system/perf_event.hpp"

namespace contend {

// In order of preference.
constexpr std::array<std::string_view, 3> kSourceNames = {"pebs", "ibs", "timer"};
constexpr std::string_view kBestSource = "auto";

// What the choice depends on. Tests stand in for other machines.
struct SamplingHost {
  std::string devices = "/sys/bus/event_source/devices";
  CpuIdentity cpu = CpuIdentity::current();
  EventOpener open = open_perf_event;
};

struct SourceOffer {
  std::unique_ptr<SampleSource> source;  // null when it is unavailable
  std::string reason;                    // why it is
  std::string remedy;
};

// A hardware source runs the timer as well: that still says where the time goes, and the
// processor's samples add what it alone knows.
SourceOffer try_source(std::string_view name, int timer_hertz = TimerSource::kDefaultHertz,
                       const SamplingHost& host = {});

// A named source is used or refused. kBestSource takes hardware that can report HITM, or else the
// timer, whose note then says why.
std::unique_ptr<SampleSource> choose_source(std::string_view name,
                                            int timer_hertz = TimerSource::kDefaultHertz,
                                            const SamplingHost& host = {});

}  // namespace contend
