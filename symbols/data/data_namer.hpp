// Names an address that a thread is using: gathers the hints at its type, and weighs them.
#pragma once

#include "symbols/data/pointer_trace.hpp"

namespace contend::symbols {

class DataNamer {
 public:
  DataNamer(ModuleCache& modules, CallRoutes& routes) : modules_(modules), routes_(routes) {}

  // As Symbolizer::name_data.
  DataName name(const ProcessImage& image, const ThreadState& state, uint64_t address,
                uint64_t access_ip);

 private:
  ModuleCache& modules_;
  CallRoutes& routes_;
  FactCache facts_;
};

}  // namespace contend::symbols
