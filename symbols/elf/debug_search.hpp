// Finds the debug file of a program that is not at hand itself, by its build id.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "symbols/elf/elf_file.hpp"

namespace contend::symbols {

struct SearchOptions {
  std::vector<std::string> folders;  // or single files
  uint64_t download_ns = 0;          // for all downloads together
  std::function<void(const std::string& path, const std::string& build_id)> before_download;
};

struct FoundFile {
  std::unique_ptr<ElfFile> file;  // with DWARF, or else with a symbol table; or null
  std::string path;
  std::vector<std::string> notes;  // sentences on what was refused or failed
};

class DebugSearch {
 public:
  // Throws for a folder that cannot be read.
  explicit DebugSearch(SearchOptions options);

  // Tries the folders, then this machine's own places, then the servers in DEBUGINFOD_URLS. `path`
  // is where the program was, and the build id is in hex.
  FoundFile find(const std::string& path, const std::string& build_id);

 private:
  using Visit = std::function<bool(const std::string& place)>;  // true ends the search

  bool visit_places(const std::string& path, const std::string& build_id, const Visit& visit,
                    std::vector<std::string>& notes);
  const std::map<std::string, std::string>& build_ids_in_folders();
  bool add_supplement(ElfFile& file, const std::string& place, std::vector<std::string>& notes);

  SearchOptions options_;
  std::optional<std::map<std::string, std::string>> build_ids_;  // by path
};

}  // namespace contend::symbols
