// Names an address that a thread is using: gathers the hints at its type, and weighs them.
#pragma once

#include "symbols/data/pointer_trace.hpp"

namespace contend::symbols {

// Of the frames that have types, innermost first.
constexpr size_t kMostFramesSearched = 24;

// The module whose data an address is in. A library's variable that the program uses directly is
// copied into the program's own data. This gives the library then, placed so that its variable is
// at the copy.
LoadedModule defining_module(ModuleCache& modules, const ProcessImage& image, uint64_t address);

class DataNamer {
 public:
  DataNamer(ModuleCache& modules, CallRoutes& routes) : modules_(modules), routes_(routes) {}

  // As Symbolizer::name_data.
  DataName name(const ProcessImage& image, const ThreadState& state, uint64_t address,
                uint64_t access_ip);
  FactCache& facts() { return facts_; }

 private:
  ModuleCache& modules_;
  CallRoutes& routes_;
  FactCache facts_;
};

}  // namespace contend::symbols
