// Whose a finding is.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace contend {

// An executable file. All its processes have their findings in common, as a server's workers do.
struct Program {
  std::string name;  // the file's base name, or else the process's own; empty when unknown
  uint64_t id = 0;   // tells apart files of one name; 0 when the file is unknown

  auto operator<=>(const Program&) const = default;
};

// A process, for as long as it runs one program.
struct Owner {
  Program program;
  int pid = 0;  // 0 in recordings of format 1

  auto operator<=>(const Owner&) const = default;
};

// Sorted, so that each program's are together.
using Processes = std::vector<Owner>;

inline void add_process(Processes& processes, const Owner& process) {
  const auto place = std::ranges::lower_bound(processes, process);
  if (process.pid != 0 && (place == processes.end() || *place != process))
    processes.insert(place, process);
}

inline bool runs_program(const Processes& processes, const Program& program) {
  return std::ranges::binary_search(processes, program, {}, &Owner::program);
}

}  // namespace contend
