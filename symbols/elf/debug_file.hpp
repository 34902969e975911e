// Finds the separate debug file of a stripped program, on this machine only.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "symbols/elf/elf_file.hpp"

namespace contend::symbols {

// Looks by build id and then by debug link, below each root ("" is this process's own), and takes
// only a file of the same build. `path` is where the program is, below those roots.
std::unique_ptr<ElfFile> find_debug_file(const ElfFile& program, const std::string& path,
                                         const std::vector<std::string>& roots);

// Where a debug file is looked for, below a root. `link` is the program's debug link, or empty.
std::vector<std::string> debug_file_places(const std::string& path, const std::string& build_id,
                                           const std::string& link);

// ".build-id/ab/cdef...", where debuggers and perf keep files.
std::string build_id_path(const std::string& build_id);

}  // namespace contend::symbols
