#include "collectors/sampling/sample_filter.hpp"

#include <sys/ioctl.h>

#include <numeric>

#include "base/embedded.hpp"
#include "collectors/process/bpf_scope.hpp"
#include "collectors/sampling/sample_source.hpp"

CONTEND_EMBEDDED(sample_filter_bpf)

namespace contend {

SampleFilter::SampleFilter(Scope scope)
    : scope_(std::move(scope)), object_("cannot sample " + scope_.name(), sample_filter_bpf()) {
  const tracer_config config = config_for(scope_);
  object_.set_constants(&config, sizeof(config));
  object_.load();
  forks_ = object_.attach("contend_inherit");
}

void SampleFilter::apply_to(const FileDescriptor& event, const perf_event_attr& attr) const {
  const int program = object_.program_fd(is_timer(attr) ? "contend_tick" : "contend_precise");
  if (ioctl(event.get(), PERF_EVENT_IOC_SET_BPF, program) != 0) object_.check(-errno);
}

void SampleFilter::start() { adopt(object_, scope_); }

uint64_t SampleFilter::preempted_ns() const {
  const std::vector<uint64_t> by_cpu = object_.per_cpu<uint64_t>("preempted_ns");
  return std::reduce(by_cpu.begin(), by_cpu.end());
}

}  // namespace contend
