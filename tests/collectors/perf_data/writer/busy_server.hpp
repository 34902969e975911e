// Makes up the recording of a two-socket server, of any length, laid out as perf would write it.
#pragma once

#include <cstdint>
#include <string>

namespace contend::test {

// Sixteen threads, a CPU each. A third of the samples fall on the shared lines, a few of them hot,
// and the rest on private ones, of which each thread has eight times as many.
void write_busy_server(const std::string& path, uint64_t samples, uint64_t shared_lines);

}  // namespace contend::test
