// The one call to perf_event_open. privileges.hpp explains its refusals.
#pragma once

#include <linux/perf_event.h>

#include <functional>

#include "base/file_descriptor.hpp"

namespace contend {

struct OpenedEvent {
  FileDescriptor fd;  // close-on-exec
  int error = 0;      // the errno value when there is no descriptor

  explicit operator bool() const { return bool(fd); }
};

// Fills in the attribute's size. A `tid` of 0 is the calling thread; a `cpu` of -1 is any.
OpenedEvent open_perf_event(perf_event_attr attr, int tid, int cpu = -1, int group_fd = -1);

// For tests that stand in for the kernel.
using EventOpener = std::function<OpenedEvent(perf_event_attr, int tid, int cpu, int group_fd)>;

}  // namespace contend
