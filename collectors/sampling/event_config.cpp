#include "collectors/sampling/event_config.hpp"

#include <linux/hw_breakpoint.h>

#include <ctime>

#include "collectors/perf_format/record_parser.hpp"
#include "collectors/sampling/sample_source.hpp"

namespace contend {
namespace {

// The same clock as eBPF's. Events can share a ring only when their clocks agree.
void use_monotonic_clock(perf_event_attr& attr) {
  attr.use_clockid = 1;
  attr.clockid = CLOCK_MONOTONIC;
}

perf_event_attr dummy_attr() {
  perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
  attr.exclude_kernel = attr.exclude_hv = 1;
  use_monotonic_clock(attr);
  return attr;
}

void capture_thread_state(perf_event_attr& attr, uint32_t stack_bytes) {
  attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
                      PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attr.sample_regs_user = general_register_mask();
  attr.sample_stack_user = stack_bytes;
  attr.sample_id_all = 1;
  use_monotonic_clock(attr);
}

void capture_kernel_state(perf_event_attr& attr) {
  attr.exclude_kernel = 0;
  // An idle CPU has no scheduler tick to end its throttling, so its timer must not count.
  attr.exclude_idle = 1;
  attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_INTR;
  attr.exclude_callchain_user = 1;
  attr.sample_regs_intr = general_register_mask();
}

void follow_target(perf_event_attr& attr, const SamplingConfig& config) {
  attr.inherit = !config.per_cpu;
  attr.disabled = attr.enable_on_exec = config.start_at_exec && !config.per_cpu;
  attr.read_format = config.count_lost ? PERF_FORMAT_LOST : 0;
}

}  // namespace

perf_event_attr sampling_attr(perf_event_attr source_event, const SamplingConfig& config) {
  const uint32_t wanted = source_event.sample_stack_user;
  capture_thread_state(source_event, wanted != 0 ? wanted : config.stack_bytes);
  follow_target(source_event, config);
  source_event.sample_type |= PERF_SAMPLE_IDENTIFIER;
  if (config.per_cpu) {
    source_event.disabled = 1;  // until it has its filter
    if (is_timer(source_event)) capture_kernel_state(source_event);
  }
  return source_event;
}

perf_event_attr kernel_wait_attr(const perf_event_attr& timer, const SamplingConfig& config) {
  perf_event_attr attr = sampling_attr(timer, config);
  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = PERF_COUNT_SW_BPF_OUTPUT;
  attr.disabled = attr.freq = 0;
  attr.sample_period = 1;
  return attr;
}

perf_event_attr tracking_attr(const SamplingConfig& config) {
  perf_event_attr attr = dummy_attr();
  follow_target(attr, config);
  attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  attr.sample_id_all = 1;
  attr.mmap = attr.mmap2 = attr.mmap_data = 1;
  attr.comm = attr.comm_exec = attr.task = 1;
  attr.context_switch = !config.per_cpu;
  return attr;
}

perf_event_attr ring_owner_attr(uint32_t wakeup_bytes) {
  perf_event_attr attr = dummy_attr();
  attr.disabled = attr.watermark = 1;
  attr.wakeup_watermark = wakeup_bytes;
  return attr;
}

perf_event_attr watch_attr(uint64_t address, bool reads_too, bool with_switches) {
  constexpr uint32_t kStackBytes = 1024;
  perf_event_attr attr{.type = PERF_TYPE_BREAKPOINT, .sample_type = PERF_SAMPLE_ADDR};
  attr.sample_period = 1;
  attr.bp_type = reads_too ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
  attr.bp_addr = address;
  attr.bp_len = HW_BREAKPOINT_LEN_8;
  attr.disabled = attr.exclude_kernel = attr.exclude_hv = 1;
  attr.context_switch = with_switches;
  capture_thread_state(attr, kStackBytes);
  return attr;
}

}  // namespace contend
