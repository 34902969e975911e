#include "collectors/counters/event_names.hpp"

// libpfm carries its own copy of this header, which must not come first.
#include <linux/perf_event.h>

#include <perfmon/pfmlib_perf_event.h>

#include "base/error.hpp"

namespace contend {

Encoding encode_event_name(const std::string& name) {
  perf_event_attr attr{};
  pfm_perf_encode_arg_t request{.attr = &attr, .size = sizeof(request)};
  int result = pfm_initialize();
  if (result == PFM_SUCCESS) {
    result = pfm_get_os_event_encoding(name.c_str(), PFM_PLM3, PFM_OS_PERF_EVENT, &request);
  }
  if (result != PFM_SUCCESS) {
    throw Error::usage("cannot count " + name, pfm_strerror(result),
                       "Use a libpfm name for this CPU (L2_RQSTS:ALL_RFO), a generic one "
                       "(page-faults) or a raw code (r04d2).");
  }
  // These happen only inside the kernel, so in user mode they would count a false zero.
  const bool in_kernel =
      attr.type == PERF_TYPE_TRACEPOINT ||
      (attr.type == PERF_TYPE_SOFTWARE && (attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                           attr.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                           attr.config == PERF_COUNT_SW_CGROUP_SWITCHES));
  return {attr.type, attr.config, attr.config1, attr.exclude_user == 0,
          attr.exclude_kernel == 0 || in_kernel};
}

}  // namespace contend
