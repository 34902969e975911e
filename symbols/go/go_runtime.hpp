// Go programs: their functions and lines, also when stripped, and the goroutine behind a sample.
#pragma once

#include <set>
#include <string>
#include <tuple>

#include "symbols/go/semaphores.hpp"
#include "symbols/module_cache.hpp"
#include "symbols/runtime.hpp"

namespace contend::go {

class GoRuntime : public Runtime {
 public:
  GoRuntime(symbols::ModuleCache& modules, const SymbolOptions& options)
      : modules_(modules), options_(options) {}

  void note_mapping(int pid, const Mapping& mapping) override;
  bool runs_in(const ProcessImage& image) override;
  uint64_t task_of(const ProcessImage& image, const ThreadState& state) override;
  Stack frames_at(const ProcessImage& image, uint64_t address, bool is_return_address) override;

  // For a mapping that has been noted.
  bool is_go(const Mapping& mapping) const { return go_files_.contains(mapping.path); }
  // Of the file whose code is at that address. Empty if its runtime is not as Contend knows it.
  std::optional<SemaphoreCode> semaphores_at(const ProcessImage& image, uint64_t address);

 private:
  symbols::ModuleCache& modules_;
  const SymbolOptions& options_;
  std::set<std::tuple<uint64_t, uint64_t, std::string>> examined_;
  std::set<std::string> go_files_;
};

}  // namespace contend::go
