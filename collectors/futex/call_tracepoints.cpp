#include "collectors/futex/call_tracepoints.hpp"

#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

// Since Linux 7.2 a program on one call's tracepoint can be preempted. Until it resumes, it is
// skipped for every other thread on that CPU. Only the tracepoints for all calls are free of that.
bool kernel_preempts_call_programs() {
  const std::string boot_options = read_system_file("/proc/cmdline").value_or("");
  const auto words = split(boot_options);
  return std::ranges::count(words, "preempt=none") +
                 std::ranges::count(words, "preempt=voluntary") ==
             0 &&
         libbpf_find_vmlinux_btf_id("trace_call_bpf_faultable", BPF_TRACE_FENTRY) > 0;
}

}  // namespace

std::vector<std::string> call_tracepoints(const Tracepoints& tracepoints, const std::string& side,
                                          bool with_lock_calls) {
  static const bool needs_all_calls = kernel_preempts_call_programs();
  // A timed wait that a signal has interrupted goes on as restart_syscall.
  std::vector calls = {"futex",      "futex_waitv",   "futex_wait",
                       "futex_wake", "futex_requeue", "restart_syscall"};
  if (with_lock_calls) calls.insert(calls.end(), {"flock", "fcntl", "semop", "semtimedop"});
  if (with_lock_calls && side == "enter") calls.push_back("close");
  std::vector<std::string> names;
  names.reserve(calls.size());
  for (const char* call : calls) names.push_back(fmt::format("syscalls/sys_{}_{}", side, call));
  if (needs_all_calls) names = {"raw_syscalls/sys_" + side};
  // The others may be newer than the kernel.
  if (!tracepoints.has(names.front())) return {};
  std::erase_if(names, [&](const std::string& name) { return !tracepoints.has(name); });
  return names;
}

}  // namespace contend
