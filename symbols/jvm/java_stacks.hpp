// Walks the Java frames under a native stack, with no flag or agent in the JVM.
#pragma once

#include <map>

#include "model/futex.hpp"
#include "symbols/jvm/java_code.hpp"
#include "symbols/symbolizer.hpp"

namespace contend::jvm {

class JavaStacks {
 public:
  JavaStacks(Symbolizer& symbolizer, MemoryReader reader)
      : symbolizer_(symbolizer), reader_(std::move(reader)) {}

  // Returns the Java frames and cuts `addresses`, an unwound stack, down to the native ones. Where
  // there are none or they cannot be read, it returns nothing and leaves `addresses` whole.
  Stack take_java_frames(const ProcessImage& image, const FutexSample& sample,
                         std::vector<uint64_t>& addresses);
  bool has_seen_a_jvm() const { return !jvms_.empty(); }

 private:
  struct Jvm {
    JavaCode code;
    uint64_t remembered_since_ns = 0;
  };

  Symbolizer& symbolizer_;
  MemoryReader reader_;
  std::map<std::pair<int, uint64_t>, Jvm> jvms_;  // by process and the address of its libjvm
};

}  // namespace contend::jvm
