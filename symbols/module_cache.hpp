// Finds and keeps the file behind each mapping, once for all the processes that map it.
#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "symbols/file_keeper.hpp"
#include "symbols/file_versions.hpp"
#include "symbols/module.hpp"
#include "symbols/symbolizer.hpp"

namespace contend::symbols {

// A module where one process has it.
struct LoadedModule {
  Module* module = nullptr;
  uint64_t bias = 0;  // a process's address minus the ELF address

  explicit operator bool() const { return module != nullptr; }
  Module* operator->() const { return module; }
};

class ModuleCache {
 public:
  explicit ModuleCache(SymbolOptions options) : options_(std::move(options)) {}

  // As those of Symbolizer.
  void retain(int pid, Mapping& mapping, uint64_t mapped_ns);
  void release_files();
  uint64_t last_lost_file_ns() const { return last_lost_file_ns_; }

  // From now on the only modules, by KeptFileId. See image_of().
  void adopt(std::vector<std::unique_ptr<Module>> kept) { kept_ = std::move(kept); }
  // Null if there is none.
  Module* kept(KeptFileId file) const;

  LoadedModule load(int pid, const Mapping& mapping);
  LoadedModule code_at(const ProcessImage& image, uint64_t address);
  LoadedModule data_at(const ProcessImage& image, uint64_t address);
  // The first library of the process that exports a symbol.
  LoadedModule library_with(const ProcessImage& image, std::string_view symbol);
  std::vector<std::string> warnings() const;

 private:
  using Key = std::tuple<uint64_t, uint64_t, uint64_t, std::string, std::string>;
  struct Entry {
    std::unique_ptr<Module> module;
    int tried_pid = 0;
    uint64_t round = 0;     // the last in which it was asked for
    bool readable = false;  // in that round
    bool changed = false;   // a file has its name, but is another one
    bool missed = false;    // some address was in it while it was not readable
  };

  Entry& entry_for(int pid, const Mapping& mapping);
  void open(int pid, const Mapping& mapping, Entry& entry);
  bool attach(int pid, const Mapping& mapping, Module& module);
  bool open_anew(int pid, const Mapping& mapping, Entry& entry);
  void forget_unneeded();
  std::vector<std::string> roots(int pid) const;

  SymbolOptions options_;
  std::map<Key, Entry, std::less<>> entries_;
  std::vector<std::unique_ptr<Module>> replaced_;  // caches know modules by their addresses
  std::vector<std::unique_ptr<Module>> kept_;
  FileVersions versions_;
  FileKeeper keeper_;
  uint64_t round_ = 1;
  uint64_t last_lost_file_ns_ = 0;
  std::vector<std::pair<int, Mapping>> retained_;  // in this round, with their processes
  std::deque<Entry*> opened_ahead_;                // of any need, oldest first
};

// For a cache that has adopted the modules of the same recording.
ProcessImage image_of(const KeptImage& kept);

}  // namespace contend::symbols
