#include "collectors/sampling/sampler.hpp"

#include <fmt/core.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include <bit>
#include <queue>
#include <set>

#include "base/clock.hpp"
#include "collectors/sampling/existing_state.hpp"
#include "collectors/system/perf_event.hpp"
#include "collectors/system/privileges.hpp"
#include "collectors/system/proc.hpp"

namespace contend {
namespace {

// A record is stamped a moment before it is visible, so the newest wait for the next drain.
constexpr uint64_t kSettlingNs = 300'000;

std::string sampling_operation(int pid) { return fmt::format("cannot sample process {}", pid); }

SamplingConfig supported_by_kernel(SamplingConfig config) {
  config.count_lost = kernel_counts_lost_samples();
  return config;
}

std::optional<Ring> map_ring(int cpu, size_t bytes, int target_pid) {
  OpenedEvent owner = open_perf_event(ring_owner_attr(bytes / 4), 0, cpu);
  if (!owner) throw perf_refusal(sampling_operation(target_pid), owner.error);
  return Ring::map(std::move(owner.fd), bytes);
}

uint64_t lost_by(const std::vector<FileDescriptor>& events) {
  uint64_t lost = 0;
  for (const FileDescriptor& event : events) {
    std::array<uint64_t, 2> count_and_lost{};
    if (read(event.get(), count_and_lost.data(), sizeof(count_and_lost)) > 0)
      lost += count_and_lost[1];
  }
  return lost;
}

}  // namespace

bool kernel_counts_lost_samples() {
  return open_perf_event(tracking_attr({.count_lost = true}), 0).error != EINVAL;
}

Sampler::Sampler(const SampleSource& source, int pid, const SamplingConfig& config,
                 EventHandler handler)
    : pid_(pid),
      config_(supported_by_kernel(config)),
      handler_(std::move(handler)),
      any_ring_(epoll_create1(EPOLL_CLOEXEC)),
      sample_parser_(sampling_attr(source.events_for(online_cpus().at(0)).at(0).at(0), config_)),
      tracking_parser_(tracking_attr(config_)),
      watch_parser_(watch_attr(0, false)) {
  map_rings(source);
  if (config_.start_at_exec) {
    open_thread(pid_);
  } else {
    attach_to_tree();
  }
}

// Rings are locked memory, of which an ordinary user may have little: halve them until they fit.
void Sampler::map_rings(const SampleSource& source) {
  const std::vector<int> cpus = online_cpus();
  const size_t wanted =
      std::clamp<size_t>(std::bit_floor((32 << 20) / cpus.size()), 256 << 10, 2 << 20);
  for (size_t bytes = wanted; cpus_.size() < cpus.size(); bytes /= 2) {
    if (bytes < size_t{4} * config_.stack_bytes) {
      throw Error(sampling_operation(pid_), "there is not enough lockable memory for its buffers",
                  "Raise the limit (ulimit -l), end other profilers, or run with sudo.");
    }
    cpus_.clear();
    for (const int cpu : cpus) {
      auto samples = map_ring(cpu, bytes, pid_);
      auto tracking = map_ring(cpu, std::max<size_t>(bytes / 4, getpagesize()), pid_);
      if (!samples || !tracking) break;
      cpus_.push_back({cpu, std::move(*samples), std::move(*tracking), source.events_for(cpu)});
    }
  }
  for (const CpuRings& rings : cpus_) {
    for (const int ring : {rings.samples.fd(), rings.tracking.fd()}) {
      epoll_event readable{.events = EPOLLIN};
      epoll_ctl(any_ring_.get(), EPOLL_CTL_ADD, ring, &readable);
    }
  }
}

// Only threads born later inherit events, so look again for any born in the meantime.
void Sampler::attach_to_tree() {
  constexpr int kMostScans = 4;
  const uint64_t start_ns = monotonic_ns();
  std::set<int> opened;
  std::vector<int> processes;
  for (int scan = 0; scan < kMostScans; ++scan) {
    const size_t before = opened.size();
    processes = process_tree(pid_);
    for (const int pid : processes) {
      if (pid == getpid()) continue;
      for (const int tid : threads_of(pid)) {
        if (opened.insert(tid).second) open_thread(tid);
      }
    }
    if (opened.size() == before) break;
    may_have_duplicates_ = scan > 0;
  }
  if (!may_have_duplicates_) opener_of_event_.clear();
  for (const int pid : processes) announce_existing_state(pid, start_ns, handler_);
}

void Sampler::open_thread(int tid) {
  for (const CpuRings& rings : cpus_) {
    if (!open_into(rings.tracking, tracking_attr(config_), tid, rings.cpu, -1)) return;
    for (const SampleEventGroup& group : rings.groups) {
      int leader = -1;
      for (const perf_event_attr& event : group) {
        if (!open_into(rings.samples, sampling_attr(event, config_), tid, rings.cpu, leader))
          return;
        const int fd = sampling_events_.back().get();
        if (leader < 0) leader = fd;
        uint64_t id = 0;
        if (ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0) opener_of_event_[id] = tid;
      }
    }
  }
}

bool Sampler::open_into(const Ring& ring, const perf_event_attr& attr, int tid, int cpu,
                        int leader) {
  OpenedEvent event = open_perf_event(attr, tid, cpu, leader);
  // A thread may end at any moment, and a child may belong to another user.
  if (event.error == ESRCH || (event.error == EACCES && tid != pid_)) return false;
  if (!event) throw perf_refusal(sampling_operation(pid_), event.error);
  if (!ring.adopt(event.fd)) return false;
  (attr.context_switch ? tracking_events_ : sampling_events_).push_back(std::move(event.fd));
  return true;
}

void Sampler::drain() {
  if (!window_) return deliver_until(monotonic_ns() - kSettlingNs);
  window_->disarm();
  deliver_until(monotonic_ns());
  window_.reset();
}

bool Sampler::watch(const WatchRequest& request) { return window_.emplace(request).complete(); }

void Sampler::finish() {
  for (const auto* events : {&sampling_events_, &tracking_events_}) {
    for (const FileDescriptor& event : *events) ioctl(event.get(), PERF_EVENT_IOC_DISABLE, 0);
  }
  if (window_) window_->disarm();
  deliver_until(UINT64_MAX);
  // The kernel reports a loss only once there is room again, which may never have happened.
  const uint64_t lost = config_.count_lost ? lost_by(sampling_events_) : 0;
  if (lost > lost_samples_)
    handler_({.time_ns = monotonic_ns(), .what = Lost{lost - lost_samples_}});
  window_.reset();
  sampling_events_.clear();
  tracking_events_.clear();
}

// Each ring is in order already, so this is a merge that copies nothing.
void Sampler::deliver_until(uint64_t horizon_ns) {
  std::vector<Stream> streams;
  for (CpuRings& rings : cpus_) {
    streams.push_back({&rings.tracking, &tracking_parser_});
    streams.push_back({&rings.samples, &sample_parser_});
  }
  if (window_) {
    for (Ring& ring : window_->rings()) streams.push_back({&ring, &watch_parser_});
  }
  using Next = std::pair<uint64_t, const Stream*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> oldest;
  const auto enqueue = [&](const Stream& stream) {
    const PerfRecord record = stream.ring->front();
    if (!record.empty()) oldest.emplace(stream.parser->time_of(record), &stream);
  };
  for (const Stream& stream : streams) {
    stream.ring->refresh();
    enqueue(stream);
  }
  while (!oldest.empty() && oldest.top().first <= horizon_ns) {
    const Stream& stream = *oldest.top().second;
    oldest.pop();
    deliver(stream);
    stream.ring->pop();
    enqueue(stream);
  }
  if (std::exchange(lost_tracking_, false)) {
    for (const int pid : process_tree(pid_)) announce_existing_state(pid, monotonic_ns(), handler_);
  }
}

void Sampler::deliver(const Stream& stream) {
  Event event;
  if (!stream.parser->parse(stream.ring->front(), event)) return;
  if (auto* lost = std::get_if<Lost>(&event.what)) {
    lost->metadata = stream.parser == &tracking_parser_;
    lost_tracking_ |= lost->metadata;
    if (stream.parser == &sample_parser_) lost_samples_ += lost->count;
  }
  if (!may_have_duplicates_ || !is_duplicate(stream.ring->front(), event)) handler_(event);
}

bool Sampler::is_duplicate(PerfRecord record, const Event& event) {
  if (std::holds_alternative<Exited>(event.what)) opener_of_thread_.erase(event.tid);
  const auto* sample = std::get_if<Sample>(&event.what);
  if (sample == nullptr) return false;
  const int opener = opener_of_event_[sample_parser_.id_of(record)];
  return opener_of_thread_[event.tid].try_emplace(sample->cpu, opener).first->second != opener;
}

}  // namespace contend
