// The events that make Intel's PEBS and AMD's IBS sample loads and stores. Nothing is opened here.
#pragma once

#include <string>
#include <vector>

#include "collectors/sampling/sample_source.hpp"

namespace contend {

// For one kind of core.
struct MemoryEvents {
  std::vector<int> cpus;  // empty for all
  std::vector<SampleEventGroup> groups;
};

// `devices` is /sys/bus/event_source/devices. Both give nothing when the kernel lists no such unit.
std::vector<MemoryEvents> pebs_events(const std::string& devices);
std::vector<MemoryEvents> ibs_events(const std::string& devices);

// What each of these events reports. Physical addresses would need privileges, and are left out.
constexpr uint64_t kMemorySampleType = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;

}  // namespace contend
