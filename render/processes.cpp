#include "render/processes.hpp"

#include <fmt/core.h>

#include "render/lists.hpp"
#include "render/numbers.hpp"
#include "render/terminal.hpp"

namespace contend {

std::string processes_phrase(const Processes& processes) {
  constexpr size_t kMostPrograms = 4;
  const std::vector<Processes> programs = group_by(processes, &Owner::program);
  std::string phrase = joined(first_few(programs, kMostPrograms), ", ", [](const Processes& same) {
    const std::string& name = same.front().program.name;
    const std::string which = same.size() == 1 ? fmt::format("pid {}", same.front().pid)
                                               : format_count(same.size()) + " processes";
    return name.empty() ? which : fmt::format("{} ({})", name, which);
  });
  if (programs.size() <= kMostPrograms) return phrase;
  return phrase + " and " + format_count(programs.size() - kMostPrograms, "more program");
}

std::string render_processes(const Processes& processes, bool wanted) {
  return wanted && !processes.empty() ? wrap(printable(processes_phrase(processes)), "  in ") : "";
}

std::string program_lead(const Processes& processes, bool wanted) {
  constexpr size_t kColumns = 16;
  if (!wanted || processes.empty() || processes.front().program.name.empty()) return "";
  return cut_end(printable(processes.front().program.name), kColumns) + ": ";
}

Json with_processes(Json finding, const Processes& processes) {
  for (const Owner& process : processes)
    finding["processes"].push_back({{"pid", process.pid}, {"name", or_null(process.program.name)}});
  return finding;
}

Processes processes_of(const OpenWaitSummary& wait) {
  return wait.program.name.empty() ? Processes() : Processes{{wait.program, wait.pid}};
}

}  // namespace contend
