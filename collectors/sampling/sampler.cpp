#include "collectors/sampling/sampler.hpp"

#include <utility>

#include "base/clock.hpp"
#include "collectors/sampling/existing_state.hpp"
#include "collectors/system/perf_event.hpp"
#include "collectors/system/privileges.hpp"
#include "collectors/system/proc.hpp"

namespace contend {
namespace {

constexpr uint64_t kAffinityEveryNs = 250'000'000;

// An empty cgroup may fill with anything.
std::vector<int> cpus_to_sample(const Scope& scope) {
  std::vector<int> cpus = cpus_allowed_to(scope.processes());
  return cpus.empty() ? online_cpus() : cpus;
}

}  // namespace

bool kernel_counts_lost_samples() {
  return open_perf_event(tracking_attr({.count_lost = true}), 0).error != EINVAL;
}

Sampler::Sampler(const SampleSource& source, Scope scope, const SamplerOptions& options)
    : scope_(std::move(scope)),
      first_cpus_(cpus_to_sample(scope_)),
      source_(source, first_cpus_, most_sample_hertz(), restart_ns_),
      filter_(filter_if_allowed(options)),
      config_{.start_at_exec = scope_.held,
              .per_cpu = filter_.has_value(),
              .stack_bytes = options.stack_bytes,
              .count_lost = kernel_counts_lost_samples(),
              .kernel_waits = options.kernel_waits && filter_ && filter_->trace_kernel_waits()},
      events_(source_, scope_, config_, filter_ ? &*filter_ : nullptr),
      members_(scope_.pid == 0 && scope_.cgroup.empty()) {
  parsers_[size_t(StreamKind::Tracking)].emplace(tracking_attr(config_),
                                                 RecordParser::Origin::Live);
  parsers_[size_t(StreamKind::Watch)].emplace(watch_attr(0, false));
}

std::optional<SampleFilter> Sampler::filter_if_allowed(const SamplerOptions& options) {
  const bool only_way = scope_.pid == 0;
  if (!only_way && !(options.may_use_cpus && Privileges::current().may_trace_with_bpf()))
    return std::nullopt;
  try {
    return SampleFilter(scope_);
  } catch (const Error& error) {
    if (only_way) throw;
    warnings_.push_back(std::string("Each thread had a timer of its own, which costs more: ") +
                        error.what() + ".");
    return std::nullopt;
  }
}

SampleMethod Sampler::method() const {
  SampleMethod method = source_.method();
  method.per_cpu = config_.per_cpu;
  return method;
}

MemoryReader Sampler::kernel_reader() const {
  if (!filter_) return {};
  return [&filter = *filter_](int /*pid*/, uint64_t address, std::span<uint8_t> into) {
    return filter.read_kernel(address, into);
  };
}

void Sampler::start(EventHandler handler) {
  handler_ = std::move(handler);
  // Linux switches its context-switch hooks on with the first event of any thread, which takes
  // some 20 ms. This keeps them on, so that a watch window opens at once.
  if (filter_) switch_hooks_ = open_perf_event(ring_owner_attr(1), 0).fd;
  delivered_ns_ = monotonic_ns();
  cover_cpus(first_cpus_);
  if (filter_) delivered_ns_ = monotonic_ns();
  announce_everyone();
  if (filter_) filter_->start();
}

size_t Sampler::cover_cpus(const std::vector<int>& cpus) {
  const size_t added = events_.cover(cpus);
  for (size_t index = events_.cpus().size() - added; index < events_.cpus().size(); ++index) {
    SampleEvents::CpuRings& rings = events_.cpus()[index];
    for (size_t kind = 0; kind < rings.by_kind.size(); ++kind) {
      if (!parsers_[kind])
        parsers_[kind].emplace(sampling_attr(rings.groups[kind - 1].back(), config_),
                               RecordParser::Origin::Live);
      queue_.add(StreamKind(kind), rings.by_kind[kind], *parsers_[kind]);
    }
  }
  return added;
}

// A thread may widen its affinity, a cpuset may grow and a CPU may come online.
void Sampler::follow_affinity() {
  if (monotonic_ns() < next_affinity_ns_) return;
  next_affinity_ns_ = monotonic_ns() + kAffinityEveryNs;
  const std::vector<int> online = online_cpus();
  events_.retire_all_but(online);
  if (events_.covers(online)) return;
  try {
    // One that joins a cgroup and runs only on other CPUs would never be met.
    const std::vector<int> pids = scope_.pid == 0 ? scope_.processes() : members_.alive();
    if (cover_cpus(cpus_allowed_to(pids)) == 0) return;
    announce_everyone(true);
    const std::string warning =
        "The target began to use more CPUs, and was not sampled there for up to 0.25 s.";
    if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
  } catch (const Error& error) {
    next_affinity_ns_ = UINT64_MAX;
    warnings_.push_back(std::string("The target began to use CPUs that were not sampled: ") +
                        error.what() + ".");
  }
}

// A held command has nothing of its own yet: its exec will announce it. `afresh` is for when an
// exec may have gone unseen.
void Sampler::announce_everyone(bool afresh) {
  const bool held = std::exchange(scope_.held, false);
  for (const int pid : held ? std::vector{scope_.pid} : scope_.processes()) {
    members_.add(pid);
    if (afresh) handler_({delivered_ns_, pid, pid, Renamed{status_field(pid, "Name"), true}});
    if (!held) announce_existing_state(pid, delivered_ns_, handler_);
  }
}

void Sampler::meet(int pid) {
  if (pid <= 0 || members_.has(pid)) return;
  members_.add(pid);
  announce_existing_state(pid, delivered_ns_, handler_);
}

void Sampler::drain() {
  if (window_) window_->disarm();
  deliver_until(window_ ? monotonic_ns() : RecordQueue::settled_ns());
  follow_affinity();
}

bool Sampler::watch(const WatchRequest& request) {
  window_.emplace(request, config_.per_cpu);
  for (Ring& ring : window_->rings())
    queue_.add(StreamKind::Watch, ring, *parsers_[size_t(StreamKind::Watch)]);
  return window_->complete();
}

void Sampler::stop(bool follow_forks) {
  if (stopped_ns_ != UINT64_MAX) return;
  events_.disable(follow_forks);
  stopped_ns_ = monotonic_ns();
}

std::vector<int> Sampler::processes_left() {
  const RecordBatch& batch = queue_.take(UINT64_MAX);
  for (const RecordBatch::Entry& entry : batch.entries) {
    if (Event event; parsers_[size_t(entry.kind)]->parse(batch[entry], event))
      members_.admits(event);
  }
  return members_.alive();
}

void Sampler::finish() {
  stop();
  if (window_) window_->disarm();
  deliver_until(UINT64_MAX);
  // The kernel reports a loss only once there is room again, which may never have happened.
  for (const StreamKind kind : {StreamKind::Timer, StreamKind::Hardware}) {
    const uint64_t reported = lost_in_rings_[size_t(kind)];
    report_lost(kind, std::max(events_.lost(kind), reported) - reported);
  }
}

uint64_t Sampler::take_switching_cost_ns() { return std::exchange(switches_, 0) * restart_ns_; }

void Sampler::deliver_until(uint64_t horizon_ns) {
  const RecordBatch& batch = queue_.take(horizon_ns);
  window_.reset();
  for (const RecordBatch::Entry& entry : batch.entries) deliver(entry.kind, batch[entry]);
  for (size_t kind = 0; kind < kStreamKinds; ++kind)
    report_lost(StreamKind(kind), batch.dropped[kind]);
  if (std::exchange(lost_tracking_, false)) announce_everyone();
}

void Sampler::deliver(StreamKind kind, PerfRecord record) {
  const RecordParser& parser = *parsers_[size_t(kind)];
  Event event;
  if (!parser.parse(record, event)) return;
  if (event.time_ns > stopped_ns_) return void(members_.admits(event));
  delivered_ns_ = std::max(delivered_ns_, event.time_ns);
  if (const auto* lost = std::get_if<Lost>(&event.what)) {
    lost_in_rings_[size_t(kind)] += lost->count;
    return report_lost(kind, lost->count);
  }
  if (std::holds_alternative<Throttled>(event.what)) return handler_(event);
  if (const auto* switched = std::get_if<Switched>(&event.what)) switches_ += switched->running;
  // The kernel's filter has the last word on who is in the scope.
  if (kind != StreamKind::Tracking) meet(event.pid);
  if (members_.admits(event) && !events_.is_duplicate(event, parser.id_of(record))) handler_(event);
}

void Sampler::report_lost(StreamKind kind, uint64_t count) {
  if (count == 0 || kind == StreamKind::Watch) return;
  lost_tracking_ |= kind == StreamKind::Tracking;
  handler_({.time_ns = delivered_ns_,
            .what = Lost{count, kind == StreamKind::Tracking, kind == StreamKind::Hardware}});
}

}  // namespace contend
