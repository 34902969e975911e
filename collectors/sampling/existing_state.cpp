#include "collectors/sampling/existing_state.hpp"

#include <fmt/core.h>
#include <sys/sysmacros.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "collectors/system/proc.hpp"

namespace contend {

std::optional<Mapping> parse_maps_line(std::string_view line) {
  const auto columns = split(line, " ");
  if (columns.size() < 5) return std::nullopt;
  const auto range = split(columns[0], "-");
  const auto device = split(columns[3], ":");
  if (range.size() != 2 || device.size() != 2 || columns[1].size() != 4) return std::nullopt;
  const auto hex = [](std::string_view text) {
    return parse_integer<uint64_t>(text, 16).value_or(0);
  };
  return Mapping{
      .start = hex(range[0]),
      .end = hex(range[1]),
      .file_offset = hex(columns[2]),
      .device = makedev(hex(device[0]), hex(device[1])),
      .inode = parse_integer<uint64_t>(columns[4]).value_or(0),
      .executable = columns[1][2] == 'x',
      .shared = columns[1][3] == 's',
      .path = columns.size() > 5 ? std::string(columns[5].begin(), line.end()) : "//anon"};
}

void announce_existing_state(int pid, uint64_t time_ns, const EventHandler& handler) {
  bool mapped = false;
  for (const int tid : threads_of(pid)) {
    const std::string folder = fmt::format("/proc/{}/task/{}/", pid, tid);
    // "TID (NAME) STATE ...", where the name may hold anything.
    const std::string stat = read_system_file(folder + "stat").value_or("");
    const size_t open = stat.find('(');
    const size_t close = stat.rfind(") ");
    if (open == std::string::npos || close == std::string::npos) continue;
    handler({time_ns, pid, tid, Renamed{stat.substr(open + 1, close - open - 1)}});
    if (mapped) continue;
    // A main thread that has exited shows no mappings, so any thread's will do.
    const std::string maps = read_system_file(folder + "maps").value_or("");
    for (const std::string_view line : split(maps, "\n")) {
      if (auto mapping = parse_maps_line(line)) handler({time_ns, pid, tid, Mapped{*mapping}});
    }
    mapped = !maps.empty();
  }
}

}  // namespace contend
