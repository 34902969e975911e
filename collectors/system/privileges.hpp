// What this process is allowed to observe, and why the kernel refused when it did.
#pragma once

#include <cstdint>
#include <optional>

#include "base/error.hpp"

namespace contend {

struct Privileges {
  uint64_t capabilities = 0;    // the effective set
  bool seccomp = false;         // a filter is installed, as in most containers
  bool user_namespace = false;  // so the capabilities mean nothing to perf_event or eBPF
  bool lockdown = false;        // the kernel's confidentiality mode
  std::optional<int> paranoid;  // kernel.perf_event_paranoid; empty without perf_event

  static Privileges current();
  bool has(int capability) const;
  bool may_use_perf() const;
  bool may_trace_with_bpf() const;
};

// Explain an errno value. `operation` reads like "cannot sample process 41".
Error perf_refusal(const std::string& operation, int code,
                   const Privileges& privileges = Privileges::current());
Error bpf_refusal(const std::string& operation, int code,
                  const Privileges& privileges = Privileges::current());

}  // namespace contend
