// Finds and keeps the file behind each mapping, once for all the processes that map it.
#pragma once

#include <map>
#include <tuple>

#include "analysis/binary/module.hpp"
#include "analysis/binary/symbolizer.hpp"

namespace contend::binary {

// A module where one process has it.
struct LoadedModule {
  Module* module = nullptr;
  uint64_t bias = 0;  // a process's address minus the ELF address

  explicit operator bool() const { return module != nullptr; }
  Module* operator->() const { return module; }
};

// Executable memory without a file on disk, as a JIT compiler makes.
bool is_generated_code(const Mapping& mapping);

class ModuleCache {
 public:
  explicit ModuleCache(SymbolOptions options) : options_(std::move(options)) {}

  LoadedModule load(int pid, const Mapping& mapping);
  LoadedModule code_at(const ProcessImage& image, uint64_t address);
  LoadedModule data_at(const ProcessImage& image, uint64_t address);
  // The first library of the process that exports a symbol.
  LoadedModule library_with(const ProcessImage& image, std::string_view symbol);
  std::vector<std::string> warnings() const;

 private:
  using Key = std::tuple<uint64_t, uint64_t, std::string, std::string>;
  struct Entry {
    std::unique_ptr<Module> module;
    int tried_pid = 0;
    bool changed = false;  // a file has its name, but is another one
    bool needed = false;   // some address was in it
  };

  Entry& entry_for(int pid, const Mapping& mapping);
  void open(int pid, const Mapping& mapping, Entry& entry) const;
  std::vector<std::string> roots(int pid) const;

  SymbolOptions options_;
  std::map<Key, Entry, std::less<>> entries_;
};

}  // namespace contend::binary
