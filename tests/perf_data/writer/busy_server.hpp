// Makes up the recording of a two-socket server, of any length, laid out as perf would write it.
#pragma once

#include <cstdint>
#include <string>

namespace contend::test {

// Sixteen threads, a CPU each. A third of the samples fall on 500 shared lines, a few of them hot,
// and the rest on 65,536 private ones. The instructions lie in the first 64 KiB of `program`.
void write_busy_server(const std::string& path, uint64_t samples, const std::string& program);

}  // namespace contend::test
