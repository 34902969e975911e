// The eBPF program that lets one CPU's events sample the target and nothing else.
#pragma once

#include <linux/perf_event.h>

#include <span>

#include "base/file_descriptor.hpp"
#include "collectors/process/scope.hpp"
#include "collectors/system/bpf_object.hpp"

namespace contend {

class SampleFilter {
 public:
  // Throws an Error that says why eBPF is refused and what to do.
  explicit SampleFilter(Scope scope);

  void apply_to(const FileDescriptor& event, const perf_event_attr& attr) const;
  // Until this, every sample is dropped.
  void start();
  // How long the sampled threads were ready to run but had lost their CPU.
  uint64_t preempted_ns() const;

  // False where the kernel cannot tell of waits for its own locks, as before Linux 5.19.
  bool trace_kernel_waits();
  // Gives those of one CPU the event that they are written to.
  void send_kernel_waits(int cpu, const FileDescriptor& event) const;
  // How many bytes of the kernel's memory it got.
  size_t read_kernel(uint64_t address, std::span<uint8_t> into) const;

 private:
  Scope scope_;
  BpfObject object_;
  BpfLink forks_;
  BpfLink wait_ends_;
  BpfLink wait_begins_;
};

}  // namespace contend
