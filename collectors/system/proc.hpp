// What /proc and /sys say about CPUs and processes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace contend {

std::vector<int> online_cpus();
// The online ones that any thread of these processes may run on.
std::vector<int> cpus_allowed_to(const std::vector<int>& pids);

// In rising order. Empty once the process has gone.
std::vector<int> threads_of(int pid);
std::vector<int> all_processes();
// On the whole machine, at this moment.
size_t runnable_threads();
// The process and everything now alive below it, parents first.
std::vector<int> process_tree(int pid);

// One line of /proc/PID/status, such as "Tgid"; a pid of 0 is this process. Empty when missing.
std::string status_field(int pid, std::string_view name);

}  // namespace contend
