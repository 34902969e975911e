// Linux's tracepoints, by name.
#pragma once

#include <string>

#include "collectors/system/perf_event.hpp"

namespace contend {

// Their numbers are in tracefs. Where that is not mounted, root makes a mount that is attached
// nowhere and goes with this object.
class Tracepoints {
 public:
  Tracepoints();

  // `name` is like "syscalls/sys_enter_futex".
  // False too for a user who may not open it.
  bool has(const std::string& name) const;
  // An event to put an eBPF program on, which then runs on every CPU.
  OpenedEvent open(const std::string& name) const;

 private:
  std::string id_path(const std::string& name) const;

  FileDescriptor mount_;
};

}  // namespace contend
