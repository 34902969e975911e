// Downloads debug files from the servers in DEBUGINFOD_URLS.
//
// It runs elfutils' debuginfod-find. The library behind that program would load some thirty others
// into every run of Contend, and cannot be linked statically.
#pragma once

#include <cstdint>
#include <string>

namespace contend::symbols {

// Whether DEBUGINFOD_URLS names any.
bool has_debuginfod_servers();

struct Download {
  std::string path;     // in debuginfod's cache; empty on failure
  std::string failure;  // a sentence, with the remedy if there is one
};

// Gives up at a time of the monotonic clock. On a terminal it shows its progress on stderr.
Download download_debug_file(const std::string& build_id, uint64_t deadline_ns);

}  // namespace contend::symbols
