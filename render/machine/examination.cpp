#include "render/machine/examination.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace contend {

std::string render_examination(const Examination& found, const Palette& palette) {
  const CpuIdentity& cpu = found.cpu;
  const Privileges& privileges = found.privileges;
  std::string text =
      wrap(fmt::format("{}{}, {} of {} CPUs usable{}", printable(cpu.model_name),
                       cpu.generation.empty() ? "" : " (" + cpu.generation + ")", found.usable_cpus,
                       found.online_cpus, cpu.virtualised ? ", in a virtual machine" : ""),
           "CPU     ") +
      wrap(fmt::format("Linux {}, perf_event_paranoid {}{}; running as {} user",
                       printable(found.kernel),
                       privileges.paranoid ? std::to_string(*privileges.paranoid) : "absent",
                       privileges.seccomp ? ", under a seccomp filter" : "",
                       privileges.may_use_perf() ? "a privileged" : "an ordinary"),
           "Kernel  ") +
      "\n";
  for (const Ability& ability : found.abilities) {
    std::string label = ability.name;
    std::ranges::replace(label, '_', ' ');
    const std::string mark =
        ability.available ? palette(Colour::Green, "yes") : palette(Colour::Yellow, "no ");
    text += wrap(ability.gives, fmt::format("{}  {:<19}", mark, label));
    if (!ability.detail.empty()) {
      text += wrap(printable(ability.detail),
                   fmt::format("{:>24}", ability.available ? "note: " : "why: "));
    }
    if (!ability.remedy.empty())
      text += wrap(printable(ability.remedy), fmt::format("{:>24}", "fix: "));
  }
  return text +
         "\nTimes, hand-offs, the simulator and litmus tests need no privilege and no PMU.\n";
}

Json examination_json(const Examination& found) {
  Json abilities = Json::object();
  for (const Ability& ability : found.abilities) {
    abilities[ability.name] = {{"available", ability.available},
                               {"gives", ability.gives},
                               {ability.available ? "note" : "reason", or_null(ability.detail)},
                               {"remedy", or_null(ability.remedy)}};
  }
  return {{"cpu",
           {{"model", or_null(found.cpu.model_name)},
            {"generation", or_null(found.cpu.generation)},
            {"hybrid", found.cpu.hybrid.has_value()},
            {"virtualised", found.cpu.virtualised},
            {"online", found.online_cpus},
            {"usable", found.usable_cpus}}},
          {"kernel",
           {{"release", found.kernel},
            {"perf_event_paranoid", or_null(found.privileges.paranoid)},
            {"seccomp", found.privileges.seccomp}}},
          {"abilities", abilities}};
}

}  // namespace contend
