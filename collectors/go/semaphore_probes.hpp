// Two uprobes in one Go process: where a goroutine comes to wait, and where one is woken.
//
// They belong to descriptors, so Linux removes them when Contend ends, however it ends. Neither is
// a return probe, whose trampoline on a goroutine's stack would make Go's runtime abort.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "collectors/system/bpf_object.hpp"
#include "model/goroutines.hpp"

struct ring_buffer;

namespace contend {

struct ProbedInstruction {
  uint64_t file_offset = 0;
  std::vector<uint8_t> bytes;
};

// Failures are Errors.
class SemaphoreProbes {
 public:
  struct Places {
    std::vector<std::string> paths;  // that may lead to the file which the process has mapped
    uint64_t inode = 0;
    ProbedInstruction on_acquire;
    ProbedInstruction on_release;
  };
  struct Drained {
    uint64_t traps = 0;          // since the last drain
    uint64_t full_since_ns = 0;  // unless 0, there are no events from then until the next attach()
  };
  using Handler = std::function<void(const SemaphoreEvent&)>;

  SemaphoreProbes(int pid, Places places);
  SemaphoreProbes(const SemaphoreProbes&) = delete;
  SemaphoreProbes& operator=(const SemaphoreProbes&) = delete;
  ~SemaphoreProbes();

  void attach();
  // Returns at once. The probes go within some tens of milliseconds.
  void detach();
  // Hands over the events so far, in order.
  Drained drain(const Handler& handle);

 private:
  static int on_record(void* self, void* data, size_t size);
  FileDescriptor open_file() const;

  int pid_;
  Places places_;
  BpfObject object_;
  std::unique_ptr<ring_buffer, void (*)(ring_buffer*)> ring_;
  std::vector<BpfLink> links_;
  uint64_t traps_ = 0;
  const Handler* handle_ = nullptr;  // during a drain
  uint64_t drain_began_ns_ = 0;
};

}  // namespace contend
