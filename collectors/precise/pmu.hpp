// A performance monitoring unit as the kernel describes it in sysfs.
#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace contend {

class Pmu {
 public:
  // `devices` is /sys/bus/event_source/devices. Empty when the kernel has no such unit.
  static std::optional<Pmu> find(const std::string& devices, const std::string& name);

  // Empty when it serves them all.
  std::vector<int> cpus() const;
  // An event with nothing set.
  perf_event_attr blank_event() const { return {.type = type_}; }
  // Empty when the kernel does not list it.
  std::optional<perf_event_attr> event(const std::string& name) const;
  // Sets a field such as "ldlat". False when the unit has none, or the value does not fit.
  bool set(perf_event_attr& attr, std::string_view field, uint64_t value) const;

 private:
  Pmu(std::string folder, uint32_t type) : folder_(std::move(folder)), type_(type) {}

  std::string folder_;
  uint32_t type_;
};

}  // namespace contend
