// What a running process already has, as the events that would have announced it.
#pragma once

#include <optional>
#include <string_view>

#include "model/events.hpp"

namespace contend {

// One line of /proc/PID/maps.
std::optional<Mapping> parse_maps_line(std::string_view line);

// The process's mappings, and the name of each thread.
void announce_existing_state(int pid, uint64_t time_ns, const EventHandler& handler);

}  // namespace contend
