// The eBPF program that lets one CPU's events sample the target and nothing else.
#pragma once

#include <linux/perf_event.h>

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

 private:
  Scope scope_;
  BpfObject object_;
  BpfLink forks_;
};

}  // namespace contend
