#include "collectors/system/perf_event.hpp"

#include <sys/syscall.h>

#include <cerrno>

namespace contend {

OpenedEvent open_perf_event(perf_event_attr attr, int tid, int cpu, int group_fd) {
  attr.size = sizeof(attr);
  const int fd = int(syscall(SYS_perf_event_open, &attr, tid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC));
  return {FileDescriptor(fd), fd < 0 ? errno : 0};
}

}  // namespace contend
