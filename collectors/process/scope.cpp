#include "collectors/process/scope.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "collectors/system/proc.hpp"

namespace contend {
namespace {

void add_members(const std::filesystem::path& cgroup, std::vector<int>& pids) {
  const std::string list = read_system_file(cgroup / "cgroup.procs").value_or("");
  for (const std::string_view pid : split(list))
    pids.push_back(parse_integer<int>(pid).value_or(0));
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(cgroup, gone), end; entry != end;
       entry.increment(gone)) {
    if (entry->is_directory(gone)) add_members(entry->path(), pids);
  }
}

}  // namespace

std::vector<int> Scope::processes() const {
  if (pid != 0) return held ? std::vector{pid} : process_tree(pid);
  std::vector<int> pids;
  if (cgroup.empty()) {
    pids = all_processes();
  } else {
    add_members(cgroup, pids);
  }
  // A member outside this pid namespace is listed as 0.
  std::erase_if(pids, [](int member) { return member == 0 || member == getpid(); });
  return pids;
}

std::string Scope::name() const {
  if (pid != 0) return "process " + std::to_string(pid);
  return cgroup.empty() ? "the machine" : "cgroup " + cgroup;
}

std::string find_cgroup(const std::string& path) {
  const std::string operation = "cannot observe cgroup " + path;
  bool saw_version_1 = false;
  for (const char* mount : {"", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/"}) {
    const std::string folder = mount + path;
    struct statfs system {};
    if (path.empty() || statfs((folder + "/.").c_str(), &system) != 0) continue;
    if (system.f_type == CGROUP2_SUPER_MAGIC) return std::filesystem::canonical(folder);
    saw_version_1 |= system.f_type == CGROUP_SUPER_MAGIC;
  }
  throw Error(operation,
              saw_version_1 ? "it belongs to version 1 of cgroups" : "there is none of that name",
              "Give the path that follows 0:: in /proc/PID/cgroup, or attach with -p PID.");
}

}  // namespace contend
