// From HotSpot's code addresses and Method pointers to Java frames.
#pragma once

#include <unordered_map>

#include "model/names.hpp"
#include "symbols/jvm/vm_memory.hpp"

namespace contend::jvm {

// What runs at one return address in the code cache.
struct CodePlace {
  bool interpreted = false;
  uint64_t frame_bytes = 0;  // 0 for the stubs at which Java frames end
  Stack frames;              // with inlined methods, or the stub's name
};

// It remembers what it has read, and so can still answer after the process has gone.
class JavaCode {
 public:
  explicit JavaCode(VmMemory memory) : vm_(std::move(memory)), version_(vm_.version()) {}

  const CodePlace& place_at(uint64_t return_address);
  // Empty when the method cannot be read.
  std::optional<Frame> interpreted_frame(uint64_t method, uint64_t bytecode_address);
  // Code and methods are freed and their memory reused. This does nothing for a dead process.
  void forget();

 private:
  struct Method {
    Frame frame;
    uint64_t bytecodes = 0;
    std::vector<std::pair<int, int>> lines;  // bytecode index and line
  };
  struct Scope {
    uint64_t method;
    int bytecode_index;
  };

  const Method& method_at(uint64_t address);
  std::vector<std::pair<int, int>> line_table(uint64_t const_method,
                                              uint64_t after_bytecodes) const;
  Frame frame_of(Scope scope);
  uint64_t blob_at(uint64_t address) const;
  std::vector<Scope> scopes_at(uint64_t nmethod, uint64_t return_address);
  bool enters_monitor(Scope scope);

  VmMemory vm_;
  int version_;
  std::unordered_map<uint64_t, CodePlace> places_;
  std::unordered_map<uint64_t, Method> methods_;
};

}  // namespace contend::jvm
