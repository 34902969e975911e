// Whose a finding is, in words and in JSON.
#pragma once

#include "model/locks.hpp"
#include "render/json.hpp"

namespace contend {

// "postgres (17 processes), pgbench (pid 4120)". It is not printable yet.
std::string processes_phrase(const Processes& processes);
// The line under a finding's heading. Empty unless it is wanted and they are known.
std::string render_processes(const Processes& processes, bool wanted);
// "postgres: ", to start a row with. Printable, and empty unless `wanted`.
std::string program_lead(const Processes& processes, bool wanted);
// Adds the key `processes`, unless the recording is too old to know them.
Json with_processes(Json finding, const Processes& processes);

Processes processes_of(const OpenWaitSummary& wait);

}  // namespace contend
