// The memory of a native litmus run: many instances of the test's variables, side by side.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/litmus/program.hpp"

namespace contend::kernels::litmus {

constexpr size_t kInstances = 1024;  // in one batch
constexpr size_t kMaxStride = 256;   // bytes from one instance of a cell to the next
// Bytes from one cell to the next. The odd number of lines keeps cells out of each other's sets.
constexpr size_t kPlaneBytes = kInstances * kMaxStride + 13 * 64;

// From the start of an instance. A place is aligned to its size, and so is this.
constexpr uint32_t offset_in_instance(const sim::litmus::Place& place) {
  return uint32_t(place.cell * kPlaneBytes + place.offset);
}

class Arena {
 public:
  explicit Arena(size_t cells) : words_((cells + 1) * kPlaneBytes / sizeof(uint64_t)) {}

  // Instances are whole words apart, so an aligned access never spans two cache lines.
  uint64_t* instance(size_t index, size_t stride_bytes) {
    const size_t words_to_line = (0 - reinterpret_cast<uintptr_t>(words_.data())) % 64 / 8;
    return &words_[words_to_line + index * (stride_bytes / sizeof(uint64_t))];
  }
  static uint64_t& cell(uint64_t* instance, size_t index) {
    return instance[index * (kPlaneBytes / sizeof(uint64_t))];
  }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace contend::kernels::litmus
