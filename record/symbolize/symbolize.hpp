// Adds the names from debug files to a recording of stripped programs.
#pragma once

#include <string>
#include <vector>

#include "model/recording.hpp"
#include "symbols/elf/debug_search.hpp"

namespace contend {

// What became of one file that lacked debug information.
struct StrippedFile {
  std::string path;
  std::string build_id;    // empty if it has none
  std::string debug_file;  // that added names; empty if none did
  bool complete = false;   // it lacks nothing now
  std::vector<std::string> notes;
};

// Changes only the names that a stripped file has a part in, and keeps every id of a stack or a
// name. The evidence stays, so more debug files can be added another time.
std::vector<StrippedFile> symbolize(Recording& recording, symbols::DebugSearch& search);

}  // namespace contend
