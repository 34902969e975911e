// What this process is allowed to observe, and why the kernel refused when it did.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/error.hpp"

namespace contend {

struct Privileges {
  uint64_t capabilities = 0;    // the effective set
  bool seccomp = false;         // a filter is installed, as in most containers
  bool user_namespace = false;  // so the capabilities mean nothing to perf_event or eBPF
  bool lockdown = false;        // the kernel's confidentiality mode
  std::optional<int> paranoid;  // kernel.perf_event_paranoid; empty without perf_event
  bool kernel_types = true;     // the kernel describes itself in BTF

  static Privileges current();
  bool has(int capability) const;
  bool may_use_perf() const;
  bool may_trace_with_bpf() const;
};

// Explain an errno value. `operation` reads like "cannot sample process 41".
Error perf_refusal(const std::string& operation, int code,
                   const Privileges& privileges = Privileges::current());
// `loader_log` is what libbpf printed, with the verifier's log.
Error bpf_refusal(const std::string& operation, int code, std::string_view loader_log,
                  const Privileges& privileges = Privileges::current());

}  // namespace contend
