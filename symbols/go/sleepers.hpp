// Reads the goroutines that are parked on semaphores from a running process, without stopping it.
// What changes meanwhile is missed, and every walk is bounded.
#pragma once

#include <optional>
#include <vector>

#include "model/goroutines.hpp"
#include "model/process_image.hpp"
#include "symbols/go/semaphores.hpp"

namespace contend::go {

class Sleepers {
 public:
  static constexpr size_t kMostListed = 8192;

  struct Sleeper {
    uint64_t goroutine;
    uint64_t semaphore;
  };
  struct List {
    std::vector<Sleeper> sleepers;
    bool complete = true;  // false past kMostListed, and when the memory may not be read
  };
  // Its stack as it was when it came to wait.
  struct Parked {
    std::vector<uint64_t> calls;
    uint64_t stack_pointer = 0;
    std::vector<uint8_t> stack;
  };

  Sleepers(int pid, SemaphoreCode code, MemoryReader read_memory)
      : pid_(pid), code_(std::move(code)), read_memory_(std::move(read_memory)) {}

  List list() const;
  // Empty unless the goroutine is parked on a semaphore.
  std::optional<Parked> parked(uint64_t goroutine) const;

 private:
  std::vector<uint8_t> read(uint64_t address, size_t size) const;
  std::vector<Sleeper> below(uint64_t tree, size_t root, size_t most) const;

  int pid_;
  SemaphoreCode code_;
  MemoryReader read_memory_;
};

}  // namespace contend::go
