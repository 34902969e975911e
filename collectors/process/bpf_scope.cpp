#include "collectors/process/bpf_scope.hpp"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"

namespace contend {

tracer_config config_for(const Scope& scope) {
  struct stat own_namespace {};
  if (stat("/proc/self/ns/pid", &own_namespace) != 0)
    throw Error::system("cannot follow " + scope.name(), errno, "Mount /proc.");
  return {.pid_namespace = uint32_t(own_namespace.st_ino), .by_cgroup = !scope.cgroup.empty()};
}

void adopt(const BpfObject& object, const Scope& scope, std::vector<int> also) {
  if (!scope.cgroup.empty()) {
    const FileDescriptor folder(open(scope.cgroup.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder) throw Error::system("cannot follow " + scope.name());
    const int first = 0;
    const int fd = folder.get();
    object.check(bpf_map_update_elem(object.map_fd("cgroup"), &first, &fd, BPF_ANY));
  }
  constexpr uint8_t kMember = 1;
  for (const int pid : scope.processes()) also.push_back(pid);
  for (const int pid : also)
    object.check(bpf_map_update_elem(object.map_fd("wanted"), &pid, &kMember, BPF_ANY));
  object.iterate("contend_adopt");
}

}  // namespace contend
