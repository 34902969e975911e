// Which processes are observed: one with its descendants, a cgroup, or the whole machine.
#pragma once

#include <string>
#include <vector>

namespace contend {

struct Scope {
  int pid = 0;         // the root of a tree; 0 for a cgroup or the machine
  bool held = false;   // it is a command that has yet to exec
  std::string cgroup;  // a folder of the cgroup2 file system

  // As they are now, without Contend itself.
  std::vector<int> processes() const;
  // "process 41", "cgroup /sys/fs/cgroup/app" or "the machine".
  std::string name() const;
};

// The folder of a cgroup, from its own path or from the one that /proc/PID/cgroup shows.
std::string find_cgroup(const std::string& path);

}  // namespace contend
